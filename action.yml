name: clreplay
description: Replays the OpenCL kernels that your application builds today on a baseline of captures, with PoCL
inputs:
  baseline:
    description: The folder of captures
    required: true
  app:
    description: A shell command that runs the application. Without it, the sources that clreplay.toml names are replayed, or else the captured ones
  build:
    description: A shell command to run first. It finds OpenCL's headers and library, PoCL, clang and clreplay
  flags:
    description: The flags of `clreplay validate`, in place of the default ones
    default: --device cpu --strict --tolerance auto
  working-directory:
    description: Where all those run
    default: .
  report-name:
    description: The name of the artifact with the reports. Each job of a matrix needs its own
    default: clreplay-report
outputs:
  reports:
    description: The folder with report.html, and report.xml for JUnit
    value: ${{ runner.temp }}/clreplay-reports/${{ inputs.report-name }}
runs:
  using: composite
  steps:
    - name: Install PoCL and clang
      id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" prepare'
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/clreplay
        key: ${{ steps.prepare.outputs.key }}
    - name: Build clreplay
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" install'
    # It is saved now, since a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/clreplay
        key: ${{ steps.prepare.outputs.key }}
    - name: Validate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_APP: ${{ inputs.app }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_FLAGS: ${{ inputs.flags }}
        GATE_REPORTS: ${{ runner.temp }}/clreplay-reports/${{ inputs.report-name }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" gate'
    - name: Keep the reports
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.report-name }}
        path: ${{ runner.temp }}/clreplay-reports/${{ inputs.report-name }}
        if-no-files-found: ignore
        overwrite: true
