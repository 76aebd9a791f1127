//! What a file's name says.

/// A name's extension, in lower case. A name with no dot, such as `Makefile`, is its own extension.
pub fn extension(name: &str) -> String {
    let last_part = name.rsplit(['.', '/']).next().unwrap_or_default();
    last_part.to_ascii_lowercase()
}

/// Whether a path starts as `C:/` does.
pub fn starts_with_drive(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_comes_from_the_last_part_of_the_path() {
        assert_eq!(extension("v1.2/de.JSON"), "json");
        assert_eq!(extension("v1.2/Makefile"), "makefile");
    }
}
