//! The format strings of `printf` and its like.

/// For each argument after the format, whether it is printed with `%p`, which does not follow it.
/// `None` if none is.
pub(crate) fn printed_as_address(format: &str) -> Option<Vec<bool>> {
    if !format.contains("%p") {
        return None;
    }
    let format = format.replace("%%", "");
    let conversions = format.split('%').skip(1).flat_map(|spec| {
        let end = spec.find(|c: char| c.is_ascii_alphabetic() && !"hlLjzt".contains(c)).unwrap_or(0);
        spec[..end].matches('*').chain(spec.get(end..=end))
    });
    Some(conversions.map(|conversion| conversion == "p").collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_takes_an_argument_and_a_doubled_percent_does_not() {
        assert_eq!(printed_as_address("100%% %*ld %p %s"), Some(vec![false, false, true, false]));
        assert_eq!(printed_as_address("%s"), None);
    }
}
