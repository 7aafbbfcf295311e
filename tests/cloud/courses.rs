//! One lab in two courses: with the stand-in, and with the real AWS provider against moto.

use std::path::{Path, PathBuf};
use std::{fs, io};

const LAB: &str = r#"
[step.apply]
title = "Apply"
check.it = { title = "It applies", SERVICES do = [{ run = ["apply", "-auto-approve"] }] }

[step.validate]
title = "Validate"
check.it = { title = "It is judged", SERVICES do = [{ run = ["validate"], exit = "any", as = "judged" }] }

[step.change]
title = "Plan, apply and change"
check.it = { title = "It all runs", SERVICES do = [
  { plan = [], as = "first" },
  { run = ["apply", "-auto-approve"] },
  { plan = ["-var", "changed=true"], as = "second" },
] }
"#;

const MOTO: &str = r#"
limits = { memory = "2 GiB", seconds = 300 }

[service.aws]
program = "moto_server"
args = ["--host", "127.0.0.1", "--port", "9000"]
port = 9000

[service.aws.server_env]
MOTO_EC2_LOAD_DEFAULT_AMIS = "IMAGES"
AWS_ACCESS_KEY_ID = "testtest"
AWS_SECRET_ACCESS_KEY = "testtest"
AWS_EC2_METADATA_DISABLED = "true"

[service.aws.env]
AWS_ENDPOINT_URL = "http://127.0.0.1:9000"
HTTP_PROXY = "http://127.0.0.1:9000"
AWS_ACCESS_KEY_ID = "testtest"
AWS_SECRET_ACCESS_KEY = "testtest"
AWS_DEFAULT_REGION = "us-east-1"
AWS_EC2_METADATA_DISABLED = "true"
"#;

/// Writes both into `dir`, and returns their settings: first the stand-in's, and then the real one's.
/// moto takes seconds to load its images, so it has them only if asked.
pub fn write_courses(dir: &Path, has_images: bool) -> io::Result<[PathBuf; 2]> {
    let write = |name: &str, pin: &str, moto: &str, services: &str| {
        let (lab, settings) = (
            dir.join(name).join("labs/cloud"),
            dir.join(name).join("grader.toml"),
        );
        let checks = LAB.replace("SERVICES", services);
        fs::create_dir_all(&lab)?;
        fs::write(
            lab.join("lab.toml"),
            format!("format = 1\ntitle = 'Cloud'\nproviders = 'aws'\n{moto}{checks}"),
        )?;
        fs::write(&settings, format!("lab = 'cloud'\n{pin}")).map(|()| settings)
    };
    Ok([
        write("played", "", "", "")?,
        write(
            "real",
            "providers.aws = '6.46.0'",
            &MOTO.replace("IMAGES", &has_images.to_string()),
            "services = 'aws',",
        )?,
    ])
}
