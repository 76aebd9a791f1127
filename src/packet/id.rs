//! Random names for jobs, tasks and verdicts.

/// `prefix`, an underscore and 16 letters and digits, such as `job_7Hq6…`. It is unique, not secret.
pub fn new_id(prefix: &str) -> String {
    const ALPHABET: &[u8] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz";
    let mut random = [0; 16];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    let name: String = random
        .iter()
        .map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]))
        .collect();
    format!("{prefix}_{name}")
}
