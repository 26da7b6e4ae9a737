//! A system clock that is wrong for one process, by libfaketime.

use std::{fs, path::PathBuf};

use tempfile::NamedTempFile;

const PRELOAD: &str =
    if cfg!(target_os = "macos") { "DYLD_INSERT_LIBRARIES" } else { "LD_PRELOAD" };

pub struct WrongClock {
    file: NamedTempFile,
    library: PathBuf,
}

impl WrongClock {
    /// `offset` is such as `+1h`.
    pub fn new(offset: &str) -> Self {
        let program = which::which("faketime").expect("faketime is installed");
        let lib = program.canonicalize().unwrap().parent().unwrap().with_file_name("lib");
        let debians = format!("{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
        let places = [&debians, "faketime/libfaketimeMT.so.1", "faketime/libfaketime.1.dylib"];
        let library = places.into_iter().map(|it| lib.join(it)).find(|it| it.exists());
        let clock = Self { file: NamedTempFile::new().unwrap(), library: library.unwrap() };
        clock.step_to(offset);
        clock
    }

    /// By a rename, so that the process never reads half a file.
    pub fn step_to(&self, offset: &str) {
        let new = self.file.path().with_extension("new");
        fs::write(&new, offset).unwrap();
        fs::rename(new, &self.file).unwrap();
    }

    /// For an instance that has it.
    pub fn settings(&self) -> [(&str, &str); 4] {
        [
            (PRELOAD, self.library.to_str().unwrap()),
            ("FAKETIME_TIMESTAMP_FILE", self.file.path().to_str().unwrap()),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ]
    }
}
