//! The backslash escapes of `$'…'`, `printf` and `echo -e`.

/// Decodes the escapes in `text`. A NUL stays in the result.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        let Some((&code, after)) = rest.split_first().filter(|_| byte == b'\\') else {
            bytes.push(byte);
            continue;
        };
        let (digits, radix, most) = match code {
            b'0'..=b'7' => (rest, 8, 3),
            b'x' => (after, 16, 2),
            b'u' => (after, 16, 4),
            b'U' => (after, 16, 8),
            _ => (after, 16, 0),
        };
        let values = digits.iter().take(most).map_while(|&b| char::from(b).to_digit(radix));
        let (count, value) =
            values.fold((0, 0), |(n, value), digit| (n + 1, value * radix + digit));
        rest = &digits[count..];
        match code {
            b'u' | b'U' if count > 0 => {
                let decoded = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
                bytes.extend(decoded.encode_utf8(&mut [0; 4]).as_bytes());
            }
            _ if count > 0 => bytes.push(value as u8),
            b'a' => bytes.push(7),
            b'b' => bytes.push(8),
            b't' => bytes.push(b'\t'),
            b'n' => bytes.push(b'\n'),
            b'v' => bytes.push(11),
            b'f' => bytes.push(12),
            b'r' => bytes.push(b'\r'),
            b'e' | b'E' => bytes.push(27),
            b'\\' | b'\'' | b'"' | b'?' => bytes.push(code),
            b'c' if !rest.is_empty() => {
                bytes.push(rest[0] & 0x1f);
                rest = &rest[1..];
            }
            _ => bytes.extend([b'\\', code]),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
