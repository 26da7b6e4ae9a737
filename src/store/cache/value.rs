//! What a Redis key holds. A token is `T`, the stamp and a unique id. A value is:
//!
//! ```text
//! V | stamp (16) | checksum (4) | version (8) | private part's length (4) | compressed (1) | private part | body
//! ```
//!
//! The checksum covers the key's name and all that follows it, so whatever else is found under a
//! key is a miss, and a body can be served without being parsed.

use bytes::{Buf, BufMut, Bytes};

use super::stamp::Stamp;
use crate::store::Document;

const COMPRESS_ABOVE: usize = 1024;

pub fn encode(stamp: &Stamp, key: &str, document: &Document) -> Vec<u8> {
    let compressed = (document.body.len() > COMPRESS_ABOVE)
        .then(|| lz4_flex::compress_prepend_size(&document.body));
    let mut value = stamp.value.as_bytes().to_vec();
    value.put_u32(0);
    let start = value.len();
    value.put_i64(document.version);
    value.put_u32(document.private.len().try_into().expect("the private part is under a MiB"));
    value.put_u8(compressed.is_some().into());
    value.put_slice(&document.private);
    value.put_slice(compressed.as_deref().unwrap_or(&document.body));
    let checksum = checksum(key, &value[start..]);
    value[start - 4..start].copy_from_slice(&checksum.to_be_bytes());
    value
}

/// About how large the document in `value` is, going by what its header says.
pub fn decoded_bytes(stamp: &Stamp, value: &[u8]) -> Option<usize> {
    let mut rest =
        value.strip_prefix(stamp.value.as_bytes())?.get(size_of::<u32>() + size_of::<i64>()..)?;
    let private_length = usize::try_from(rest.try_get_u32().ok()?).ok()?;
    if rest.try_get_u8().ok()? == 0 {
        return Some(rest.len());
    }
    Some(private_length + lz4_flex::block::uncompressed_size(rest.get(private_length..)?).ok()?.0)
}

pub fn decode(stamp: &Stamp, key: &str, mut value: Bytes) -> Option<Document> {
    if !value.starts_with(stamp.value.as_bytes()) {
        return None;
    }
    value.advance(stamp.value.len());
    if value.try_get_u32().ok()? != checksum(key, &value) {
        return None;
    }
    let version = value.try_get_i64().ok()?;
    let private_length = usize::try_from(value.try_get_u32().ok()?).ok()?;
    let is_compressed = value.try_get_u8().ok()? != 0;
    let private = (private_length <= value.len()).then(|| value.split_to(private_length))?;
    let body = if is_compressed {
        lz4_flex::decompress_size_prepended(&value).ok()?.into()
    } else {
        value
    };
    Some(Document { version, body, private, skips_cache: false })
}

fn checksum(key: &str, content: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(content);
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_very_bytes_written_under_this_key_and_stamp_are_a_value() {
        let stamp = Stamp::new(8);
        for size in [0, 200, 5000] {
            let document = Document {
                version: 7,
                body: vec![b'x'; size].into(),
                private: "\"n\"".into(),
                skips_cache: false,
            };
            let value = Bytes::from(encode(&stamp, "key", &document));
            assert!(value.len() < 300, "a large body is compressed");
            assert_eq!(decoded_bytes(&stamp, &value), Some(size + document.private.len()));
            assert_eq!(decode(&stamp, "key", value.clone()), Some(document));
            assert_eq!(decode(&stamp, "other key", value.clone()), None);
            assert_eq!(decode(&Stamp::new(9), "key", value.clone()), None);
            for index in 0..value.len() {
                let mut flipped = value.to_vec();
                flipped[index] ^= 1;
                assert_eq!(decode(&stamp, "key", flipped.into()), None);
                assert_eq!(decode(&stamp, "key", value.slice(..index)), None);
            }
        }
        assert_eq!(decode(&stamp, "key", stamp.new_token().into()), None);
    }
}
