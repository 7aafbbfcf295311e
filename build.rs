fn main() {
    // Cargo does not see the folders that `include_dir!` embeds.
    for folder in ["labs", "checks", "templates", "packs"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // It picks the implementation in `src/sandbox/platform/`.
    let is_linux = std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    if !is_linux || std::env::var_os("CARGO_FEATURE_PORTABLE").is_some() {
        println!("cargo::rustc-cfg=portable");
    }
}
