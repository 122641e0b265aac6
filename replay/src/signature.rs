//! Whether a launch's arguments fit the kernel that was built.

use crate::error::{Error, Result};
use clreplay_format::{Launch, Param, ParamKind};
use clreplay_reflect::Reflection;

/// Refuses arguments that do not fit the kernel's parameters.
pub(crate) fn check_signature(launch: &Launch, params: &[Option<Param>]) -> Result<()> {
    if params.len() != launch.args.len() {
        return Err(changed(format!("it takes {} arguments, and the capture has {}", params.len(), launch.args.len())));
    }

    for (index, (arg, param)) in launch.args.iter().zip(params).enumerate() {
        let Some(param) = param else { continue };
        let captured = arg.binding.kind();
        // A binary has no typedefs that would tell.
        let may_be_sampler = captured == ParamKind::Sampler && Reflection::may_hide_its_kind(param);
        if param.kind != captured && !may_be_sampler {
            let name = param.name.as_deref().unwrap_or_default();
            let how = format!("argument {index} `{name}` takes {}, and the capture has {captured}", param.kind);
            return Err(changed(how));
        }
    }
    Ok(())
}

fn changed(how: String) -> Error {
    Error::Replay(format!("the kernel's signature has changed: {how}\ncapture it again"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_data::launch;
    use clreplay_format::Binding;

    fn param(kind: ParamKind) -> Option<Param> {
        Some(Param { name: Some("tile".into()), type_name: None, kind })
    }

    #[test]
    fn a_parameter_of_the_same_or_of_an_unknown_kind_fits() {
        let launch = launch(vec![Binding::Null, Binding::Local(8)]);
        check_signature(&launch, &[param(ParamKind::Memory), None]).unwrap();
    }

    #[test]
    fn another_number_of_parameters_is_refused() {
        let error = check_signature(&launch(vec![Binding::Null]), &[None, None]).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the kernel's signature has changed: it takes 2 arguments, and the capture has 1\ncapture it again"
        );
    }

    #[test]
    fn a_parameter_of_another_kind_is_named() {
        let error = check_signature(&launch(vec![Binding::Local(8)]), &[param(ParamKind::Value)]).unwrap_err();
        assert!(error.to_string().contains("argument 0 `tile` takes a value, and the capture has local memory"));
    }
}
