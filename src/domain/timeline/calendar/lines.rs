//! Joins the lines of a file that are one property: those that were folded, and those of a
//! quoted-printable value, in which a last `=` says that the next line goes on with it.

use calcard::{common::IanaParse, icalendar::ICalendarProperty};

/// How far into a line its name and its parameters are looked for.
const HEAD_BYTES: usize = 200;

/// Starts each property with `\n`. This comes before decoding, because a fold may split a character.
pub fn unfold(bytes: &[u8]) -> Vec<u8> {
    let (mut joined, mut start) = (Vec::with_capacity(bytes.len()), 0);
    let lines = bytes.split(|byte| b"\r\n".contains(byte));
    for line in lines.filter(|line| !line.is_empty()) {
        let goes_on = joined.ends_with(b"=") && is_quoted_printable(&joined[start..]);
        match line {
            [b' ' | b'\t', rest @ ..] if !goes_on || ends_an_escape(rest) => {
                joined.extend_from_slice(rest);
            }
            // Some programs also end a value's last line with `=`.
            _ if goes_on && !starts_a_property(line) => {
                joined.pop();
                joined.extend_from_slice(line);
            }
            _ => {
                start = joined.len();
                joined.extend([b'\n'].iter().chain(line));
            }
        }
    }
    joined
}

pub fn is_quoted_printable(line: &[u8]) -> bool {
    let head = &line[..line.len().min(HEAD_BYTES)];
    let parameters = head.split(|byte| *byte == b':').next().unwrap_or_default();
    let mut words = parameters.split(|byte| b";=\"".contains(byte)).skip(1);
    words.any(|word| word.eq_ignore_ascii_case(b"QUOTED-PRINTABLE"))
}

/// Whether `text` starts with the digits of a byte that has to be escaped, so that a fold came after its `=`.
fn ends_an_escape(text: &[u8]) -> bool {
    matches!(
        text,
        [b'8' | b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..] | [b'0', b'A' | b'D', ..] | [b'3', b'D', ..]
    )
}

/// `LOCATION:Room 4` does, and `Location: Room 4` is text.
fn starts_a_property(line: &[u8]) -> bool {
    let is_in_name =
        |byte: &&u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || **byte == b'-';
    let (name, rest) = line.split_at(line.iter().take_while(is_in_name).count());
    (name.starts_with(b"X-") || ICalendarProperty::parse(name).is_some())
        && matches!(rest, [b':' | b';', ..])
        && rest.get(1) != Some(&b' ')
}
