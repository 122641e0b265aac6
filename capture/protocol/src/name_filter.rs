//! Choosing kernels by name.

use glob::Pattern;
use regex::Regex;

/// Matches kernel names. With no pattern, it matches all.
#[derive(Debug, Clone, Default)]
pub struct NameFilter {
    globs: Vec<Pattern>,
    regex: Option<Regex>,
}

impl NameFilter {
    pub fn new(globs: &[String], regex: Option<&str>) -> Result<Self, String> {
        let mut filter = Self::default();
        for text in globs {
            let glob = Pattern::new(text).map_err(|error| format!("bad pattern `{text}`: {}", error.msg))?;
            filter.globs.push(glob);
        }
        if let Some(text) = regex {
            filter.regex = Some(Regex::new(text).map_err(|error| error.to_string())?);
        }
        Ok(filter)
    }

    pub fn matches(&self, name: &str) -> bool {
        if self.globs.is_empty() && self.regex.is_none() {
            return true;
        }
        self.globs.iter().any(|glob| glob.matches(name)) || self.regex.iter().any(|regex| regex.is_match(name))
    }

    /// The patterns that match none of the names.
    pub fn unmatched(&self, names: &[&str]) -> Vec<&str> {
        let mut unmatched = Vec::new();
        for glob in &self.globs {
            if !names.iter().any(|name| glob.matches(name)) {
                unmatched.push(glob.as_str());
            }
        }
        if let Some(regex) = &self.regex
            && !names.iter().any(|name| regex.is_match(name))
        {
            unmatched.push(regex.as_str());
        }
        unmatched
    }
}

#[cfg(test)]
mod tests {
    use super::NameFilter;

    #[test]
    fn no_pattern_matches_every_name() {
        assert!(NameFilter::default().matches("blur"));
    }

    #[test]
    fn a_glob_takes_the_whole_name_and_a_regex_any_part() {
        let filter = NameFilter::new(&["blur*".into()], Some("sum")).unwrap();
        let matched = ["blur_x", "my_blur", "block_sum_2"].map(|name| filter.matches(name));
        assert_eq!(matched, [true, false, true]);
    }

    #[test]
    fn each_pattern_without_a_match_is_named() {
        let filter = NameFilter::new(&["blur".into(), "blurr".into()], Some("^x")).unwrap();
        assert_eq!(filter.unmatched(&["blur", "sum"]), ["blurr", "^x"]);
    }
}
