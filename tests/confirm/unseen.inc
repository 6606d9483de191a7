fn outlived() {
    let name = Name(unsafe { libc::strdup(c"text".as_ptr()) });
    let view = name.view();
    drop(name);
    std::hint::black_box(unsafe { libc::strlen(view.as_ptr()) });
}

fn forgotten() {
    std::mem::forget(Text::new());
}

/// The arguments that are no faults of the lint's. Each affects those after it.
fn act(name: &str) {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, exit};
    match name {
        "exec" => panic!("{}", Command::new(std::env::args().next().unwrap()).exec()),
        "spawn_git" => assert!(Command::new("git").arg("--version").status().unwrap().success()),
        "spawn_absent" => drop(Command::new("./absent").status()),
        "start_thread" => {
            let (started, wait) = std::sync::mpsc::channel();
            std::thread::spawn(move || {
                let _held = (Text::new(), String::from("text"));
                started.send(()).unwrap();
                std::thread::sleep(std::time::Duration::from_secs(300));
            });
            wait.recv().unwrap();
        }
        // The child goes on to the next argument, and the parent ends after it.
        "fork" if unsafe { libc::fork() } != 0 => {
            unsafe { libc::wait(std::ptr::null_mut()) };
            exit(0);
        }
        "fork" => {}
        // The same, but the parent ends first.
        "detach" => {
            let parent = std::process::id();
            if unsafe { libc::fork() } != 0 {
                exit(0);
            }
            unsafe { libc::setsid() };
            while std::os::unix::process::parent_id() == parent {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
        // Valgrind would see it coming if a process sent the signal to itself.
        "be_killed" => drop(Command::new("sh").args(["-c", "kill -KILL $PPID"]).status()),
        "ignore_signals" => [libc::SIGINT, libc::SIGTERM].into_iter().for_each(|it| _ = unsafe { libc::signal(it, libc::SIG_IGN) }),
        "hang" => {
            println!("hanging as {}", std::process::id());
            std::thread::sleep(std::time::Duration::from_secs(300));
        }
        "read_freed" => {
            let raw = Text::new().0;
            std::hint::black_box(unsafe { (*raw, *raw.add(1), libc::strlen(raw)) });
        }
        _ if name.starts_with('#') => {}
        _ => exit(3),
    }
}
