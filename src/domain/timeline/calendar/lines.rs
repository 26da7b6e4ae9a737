//! Joins the lines of a file that are one property: those that were folded, and those of a
//! quoted-printable value, in which a last `=` says that the next line goes on with it.

use calcard::{common::IanaParse, icalendar::ICalendarProperty};

/// No text starts with one of these and a colon, in any case.
const UNMISTAKABLE: [&[u8]; 7] =
    [b"RRULE", b"RDATE", b"EXRULE", b"EXDATE", b"DTSTART", b"DTEND", b"RECURRENCE-ID"];

/// Starts each property with `\n`. This comes before decoding, because a fold may split a character.
pub fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(bytes.len());
    // Where the value of the last property starts, if it is quoted-printable.
    let mut encoded_from = None;
    // Where the `=` is, if the last line ended with one, apart from white space.
    let mut equals_at = None;
    let mut lines = bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        let soft_break = equals_at.filter(|at| encoded_from.is_some_and(|start| start < *at));
        match (folded(line), soft_break) {
            (Some(rest), _) if soft_break.is_none() || ends_an_escape(&joined, rest) => {
                joined.extend_from_slice(rest);
            }
            // Some programs also end a value's last line with `=`.
            (_, Some(at)) if !starts_a_property(line) => {
                joined.truncate(at);
                joined.extend_from_slice(line);
            }
            _ => {
                joined.push(b'\n');
                let head = head(line.iter().chain(lines.clone().map_while(folded).flatten()));
                encoded_from = names_the_encoding(&head).then_some(joined.len() + head.len());
                joined.extend_from_slice(line);
            }
        }
        let text = line.trim_ascii_end();
        equals_at = text.ends_with(b"=").then(|| joined.len() - (line.len() - text.len()) - 1);
    }
    joined
}

pub fn is_quoted_printable(line: &[u8]) -> bool {
    names_the_encoding(&head(line.iter()))
}

/// What a line adds to the one before, if it starts with white space.
fn folded(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b" ").or_else(|| line.strip_prefix(b"\t"))
}

/// A property's name and parameters, which end at the first colon outside quotes.
fn head<'a>(property: impl Iterator<Item = &'a u8>) -> Vec<u8> {
    let mut is_quoted = false;
    let is_in_head = |byte: &u8| {
        is_quoted ^= *byte == b'"';
        is_quoted || *byte != b':'
    };
    property.copied().take_while(is_in_head).collect()
}

fn names_the_encoding(head: &[u8]) -> bool {
    head.split(|byte| *byte == b';').skip(1).any(|parameter| {
        let bare =
            parameter.iter().filter(|byte| !b"\" ".contains(byte)).map(u8::to_ascii_uppercase);
        let spellings = ["ENCODING=QUOTED-PRINTABLE", "QUOTED-PRINTABLE", "ENCODING=Q"];
        spellings.iter().any(|spelling| bare.clone().eq(spelling.bytes()))
    })
}

/// Whether a fold came between the `=` that ends `before` and its two digits. Such an escape is part of a
/// character or a line break, and so is next to another.
fn ends_an_escape(before: &[u8], after: &[u8]) -> bool {
    let starts_with_digits = matches!(
        after,
        [b'8' | b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..] | [b'0', b'A' | b'D', ..]
    );
    starts_with_digits && (matches!(before, [.., b'=', _, _, b'=']) || after.get(2) == Some(&b'='))
}

/// `LOCATION:Room 4` does. `Location: Room 4` is text, and so is a line that goes on in its turn.
fn starts_a_property(line: &[u8]) -> bool {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'-';
    let (name, rest) = line.split_at(line.iter().take_while(is_in_name).count());
    let is_known = name.starts_with(b"X-") || ICalendarProperty::parse(name).is_some();
    let looks_like_text = name.iter().any(u8::is_ascii_lowercase)
        || rest.get(1) == Some(&b' ')
        || (line.trim_ascii_end().ends_with(b"=") && !is_quoted_printable(line));
    matches!(rest, [b':' | b';', ..])
        && ((is_known && !looks_like_text)
            || UNMISTAKABLE.iter().any(|it| it.eq_ignore_ascii_case(name)))
}
