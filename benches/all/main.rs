//! `cargo bench [-- NAME…]`: the figures in docs/performance.md, measured on the release binary.

mod commands;
mod home;
mod lenses;
mod service;
mod terminal;
mod times;
mod work;

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let groups: [(&str, fn()); 6] = [
        ("peers", terminal::beside_peers),
        ("terminal", terminal::run),
        ("work", work::run),
        ("lenses", lenses::run),
        ("service", service::run),
        ("commands", commands::run),
    ];
    for (name, run) in groups {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}
