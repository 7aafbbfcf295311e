//! The download of micromamba, from a server on loopback. What is served only says that it ran.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::support::{World, assert_holds, printed, script};

const CLIENT: &str = "#!/bin/sh\necho \"the client ran in $MAMBA_ROOT_PREFIX\"; exit 1\n";

/// Answers every request with one body. It is also its own proxy.
pub struct FileServer {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl FileServer {
    pub fn new(answer: impl Fn(&str) -> Option<Vec<u8>> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = Arc::clone(&requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                while let Some(request) = lines.next() {
                    lines.find(String::is_empty);
                    seen.lock().unwrap().push(request.clone());
                    if request.starts_with("CONNECT") {
                        let _ = (&stream).write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                        continue;
                    }
                    let body = answer(request.split(' ').nth(1).unwrap_or_default());
                    let status = body.as_ref().map_or("404 Not Found", |_| "200 OK");
                    let body = body.unwrap_or_default();
                    let head = format!(
                        "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n",
                        body.len()
                    );
                    let _ = (&stream).write_all(&[head.as_bytes(), &body].concat());
                }
            }
        });
        Self { url, requests }
    }

    fn of(body: &'static str) -> Self {
        Self::new(move |_| Some(body.into()))
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// A world without a conda client, whose settings pin `CLIENT`.
fn bare() -> World {
    let world = World::empty();
    let hash = format!("{:X}", Sha256::digest(CLIENT));
    let platforms = ["linux-64", "linux-aarch64", "osx-64", "osx-arm64"];
    world.settings(
        &platforms
            .map(|it| format!("micromamba.sha256.{it} = '{hash}'\n"))
            .concat(),
    );
    world
}

fn grader(world: &World, url: &str) -> Command {
    let mut grader = world.grader();
    grader
        .env_remove("IAC_GRADER_OFFLINE")
        .env("IAC_GRADER_CACHE_DIR", world.beside("cache"))
        .env("IAC_GRADER_MICROMAMBA_URL", url);
    grader
}

fn fails(grader: &mut Command) -> String {
    let output = grader.output().unwrap();
    assert_eq!(output.status.code(), Some(3), "{}", printed(&output));
    printed(&output)
}

#[test]
fn it_is_downloaded_once_and_again_if_it_is_damaged() {
    let (world, server) = (bare(), FileServer::of(CLIENT));
    let url = format!("{}/{{version}}/micromamba-{{platform}}", server.url);
    let ran = format!("the client ran in {}", world.beside("cache").display());
    for command in ["setup", "demo"] {
        assert_holds(&fails(grader(&world, &url).arg(command)), &[&ran]);
    }
    let [request] = &server.requests()[..] else {
        panic!("{:?}", server.requests());
    };
    assert!(regex::regex!(r"^GET /2\.5\.0-1/micromamba-(linux|osx)-\w+ ").is_match(request));

    script(
        &world.beside("cache/micromamba-2.5.0-1/micromamba"),
        "exit 0",
    );
    assert_holds(&fails(grader(&world, &url).arg("setup")), &[&ran]);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_wrong_or_missing_file_installs_nothing() {
    for (server, words) in [
        (
            FileServer::of("#!/bin/sh\necho the client ran"),
            "is not micromamba 2.5.0-1",
        ),
        (FileServer::new(|_| None), "404"),
    ] {
        let world = bare();
        let url = server.url.replace("//", "//user:CANARY@");
        let said = fails(grader(&world, &url).arg("setup"));
        assert_holds(&said, &[words, &server.url]);
        assert_eq!(server.requests().len(), 1);
        assert!(
            !said.contains("client ran") && !said.contains("CANARY"),
            "{said}"
        );
        let left = world.beside("cache").read_dir().unwrap().flatten();
        assert_eq!(Vec::from_iter(left.map(|it| it.file_name())), ["lock"]);
    }
}

#[test]
fn nothing_is_downloaded_offline_or_beside_a_client_of_the_user_s() {
    let (world, server) = (bare(), FileServer::of(CLIENT));
    for command in ["setup", "demo"] {
        let said = fails(grader(&world, &server.url).args([command, "--offline"]));
        assert_holds(&said, &["while offline"]);
    }
    fails(grader(&world, &server.url).arg("doctor"));
    script(&world.beside("bin/conda"), "echo their own; exit 1");
    let said = fails(
        grader(&world, &server.url)
            .arg("setup")
            .env("PATH", world.beside("bin")),
    );
    assert_holds(&said, &["their own"]);
    assert_eq!(server.requests(), Vec::<String>::new());
}

#[test]
fn a_conda_that_is_only_a_version_manager_s_dead_shim_is_passed_over() {
    let (world, server) = (bare(), FileServer::of(CLIENT));
    let shim = "echo 'pyenv: conda: command not found' >&2; exit 127";
    script(&world.beside("bin/conda"), shim);
    let mut setup = grader(&world, &server.url);
    let said = fails(setup.arg("setup").env("PATH", world.beside("bin")));
    assert_holds(&said, &["the client ran"]);
}

#[test]
fn the_download_goes_through_a_proxy() {
    let (world, proxy) = (bare(), FileServer::of(CLIENT));
    let mut setup = grader(&world, crate::support::NO_DOWNLOAD);
    let said = fails(setup.arg("setup").env("http_proxy", &proxy.url));
    assert_holds(&said, &["the client ran"]);
    assert_holds(&proxy.requests()[0], &["127.0.0.1:1"]);
}

#[test]
fn the_download_goes_straight_to_a_host_in_no_proxy() {
    for (proxy, exceptions) in [
        ("http://127.0.0.1:1", "NO_PROXY"),
        ("socks5://127.0.0.1:1", "no_proxy"),
    ] {
        let (world, server) = (bare(), FileServer::of(CLIENT));
        let mut setup = grader(&world, &server.url);
        setup
            .arg("setup")
            .env("ALL_PROXY", proxy)
            .env(exceptions, "example.org, 127.0.0.1");
        assert_holds(&fails(&mut setup), &["the client ran"]);
    }
}

#[test]
fn the_download_does_not_go_around_a_socks_proxy() {
    let (world, server) = (bare(), FileServer::of(CLIENT));
    let mut setup = grader(&world, &server.url);
    let said = fails(setup.arg("setup").env("ALL_PROXY", "socks5://127.0.0.1:1"));
    assert_holds(&said, &["could not be downloaded"]);
    assert_eq!(server.requests(), Vec::<String>::new());
}

#[test]
fn an_engine_that_is_only_a_shim_is_named_as_one() {
    let world = World::solved();
    let shim = script(
        &world.beside("shims/tofu"),
        "exec \"$HOME/manager\" tofu \"$@\"",
    );
    world.check(&["--engine", &shim, "--step", "lock"]).has(
        "lock.race",
        "error",
        "version manager's shim",
    );
}
