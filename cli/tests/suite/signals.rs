//! A signal stops a command, whatever it is waiting for.

use std::fs::{self, File};
use std::process::Command;

use crate::lab::{Lab, SMALL};

#[test]
fn a_command_that_is_stuck_in_reading_its_input_stops() {
    let lab = Lab::with(SMALL);
    fs::create_dir(lab.path("stuck")).unwrap();
    let cases = [
        ("run a.toml", "a.toml", "INT"),
        ("serve b.toml --threads 0", "b.toml", "USR1"),
        ("work c.toml", "c.toml", "TERM"),
        ("merge stuck --out out", "stuck/study.json", "TERM"),
    ];
    let stopping = cases.map(|(command, input, signal)| {
        assert!(Command::new("mkfifo").arg(lab.path(input)).status().unwrap().success());
        let mut running = lab.start(command);
        // This returns once the command has opened the pipe, whose end it then waits for in vain.
        let pipe = File::options().write(true).open(lab.path(input)).unwrap();
        running.signal(signal);
        (running, pipe)
    });
    for (running, _pipe) in stopping {
        running.wait().exits(3).says("Stopped");
    }
}
