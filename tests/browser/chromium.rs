//! Headless Chromium, driven through its debugging pipe. It can reach loopback alone.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const OPTIONS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --remote-debugging-pipe";

/// What every expression may use.
const HELPERS: &str = r##"
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const visible = (selector) => all(selector).filter((it) => it.checkVisibility());
  const overflows = () => document.documentElement.scrollWidth > 390;
  const names = () => visible("#grid tbody").map((row) => row.dataset.submission || row.dataset.name);
  const reasons = () => visible(".reasons p").map((reason) => reason.innerText);
  const set = (values) => {
    for (const [name, value] of Object.entries(values)) {
      const field = document.forms.filters.elements[name];
      field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return names();
  };
  const only = (values) => (document.forms.filters.reset(), set(values));
  // What takes the focus and is a button can be pressed with the keyboard.
  const press = (selector) => {
    const button = one(selector);
    button.focus();
    if (button.tagName === "BUTTON" && document.activeElement === button) button.click();
    return names();
  };
"##;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    last_id: u64,
    _profile: TempDir,
}

/// The id of its debugging session.
pub struct Tab(String);

impl Browser {
    pub fn start() -> Self {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let program = names.iter().find_map(|name| which::which(name).ok());
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1"#])
            .arg(program.expect("Chromium on PATH"))
            .args(OPTIONS.split_whitespace())
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // As root, Chromium does not start with its own sandbox.
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self {
            process,
            answers,
            last_id: 0,
            _profile: profile,
        }
    }

    fn call(&mut self, tab: Option<&Tab>, method: &str, params: Json) -> Json {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(Tab(session)) = tab {
            message["sessionId"] = json!(session);
        }
        write!(self.process.stdin.as_ref().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("an answer from Chromium");
            let answer: Json = serde_json::from_slice(&bytes).unwrap();
            if answer["id"] == self.last_id {
                return answer["result"].clone();
            }
        }
    }

    /// In a tab as wide as a phone.
    pub fn open(&mut self, address: &str) -> Tab {
        let target = self.call(None, "Target.createTarget", json!({ "url": "about:blank" }));
        let attached = self.call(
            None,
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        let tab = Tab(attached["sessionId"].as_str().unwrap().to_owned());
        let screen =
            json!({ "width": 390, "height": 700, "deviceScaleFactor": 1, "mobile": false });
        self.call(Some(&tab), "Emulation.setDeviceMetricsOverride", screen);
        self.call(
            Some(&tab),
            "Emulation.setFocusEmulationEnabled",
            json!({ "enabled": true }),
        );
        self.call(Some(&tab), "Page.navigate", json!({ "url": address }));
        self.wait_until(
            &tab,
            "location.href !== 'about:blank' && document.readyState === 'complete'",
        );
        tab
    }

    /// Runs an expression that leads to another page, and waits for that.
    pub fn go(&mut self, tab: &Tab, expression: &str) {
        let left = self.eval(tab, "location.href");
        self.evaluate(tab, &format!("({expression}, 0)"));
        self.wait_until(
            tab,
            &format!("location.href !== {left} && document.readyState === 'complete'"),
        );
    }

    fn evaluate(&mut self, tab: &Tab, expression: &str) -> Json {
        let expression = format!("(() => {{ {HELPERS} return ({expression}); }})()");
        self.call(
            Some(tab),
            "Runtime.evaluate",
            json!({ "expression": expression, "returnByValue": true }),
        )
    }

    #[track_caller]
    pub fn eval(&mut self, tab: &Tab, expression: &str) -> Json {
        let answer = self.evaluate(tab, expression);
        assert!(
            answer["result"].is_object() && answer["exceptionDetails"].is_null(),
            "{answer}"
        );
        answer["result"]["value"].clone()
    }

    #[track_caller]
    pub fn wait_until(&mut self, tab: &Tab, condition: &str) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while self.evaluate(tab, condition)["result"]["value"] != true {
            assert!(
                Instant::now() < deadline,
                "never {condition}: {}",
                self.eval(tab, "document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// In place of what the field has. The focus stays there.
    pub fn type_in(&mut self, tab: &Tab, selector: &str, text: &str) {
        self.eval(
            tab,
            &format!("(one({0}).focus(), one({0}).select(), 0)", json!(selector)),
        );
        self.call(Some(tab), "Input.insertText", json!({ "text": text }));
    }
}

impl Drop for Browser {
    /// It ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
