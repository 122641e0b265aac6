//! What kernels print. Drivers write that to a worker's standard output, which is a file that it reads back.

use crate::basics::wording::printable;
use std::fs::File;
use std::io::{Read, Seek, Write};

/// The most bytes of one run that are kept.
const LONGEST: u64 = 64 << 20;

/// The text of one run of a kernel.
#[derive(Debug, Clone, Default)]
pub(crate) struct Printed {
    pub text: Vec<u8>,
    /// Whether some of it is missing.
    pub is_cut: bool,
}

impl Printed {
    /// Passes it on to standard error, as plain text.
    pub(crate) fn show(&self) {
        show(&self.text);
    }
}

/// Writes a kernel's or a driver's words to standard error, so that no terminal or CI service obeys them.
pub(crate) fn show(text: &[u8]) {
    if text.is_empty() {
        return;
    }
    let mut safe = printable(&String::from_utf8_lossy(text));
    // Whatever comes next must not complete a command that this line begins.
    if !safe.ends_with('\n') {
        safe.push('\n');
    }
    let _ = std::io::stderr().write_all(safe.as_bytes());
}

/// The file behind a worker's standard output.
pub(crate) struct PrintLog(pub File);

impl PrintLog {
    /// Takes all that has been printed since the last call.
    pub(crate) fn take(&self) -> Printed {
        self.try_take().unwrap_or(Printed { text: Vec::new(), is_cut: true })
    }

    fn try_take(&self) -> std::io::Result<Printed> {
        let mut file = &self.0;
        let length = file.stream_position()?;
        if length == 0 {
            return Ok(Printed::default());
        }

        let mut text = Vec::new();
        file.rewind()?;
        file.take(LONGEST).read_to_end(&mut text)?;
        file.set_len(0)?;
        file.rewind()?;
        Ok(Printed { text, is_cut: length > LONGEST })
    }
}
