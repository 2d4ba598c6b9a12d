//! Changing the words of a page that has been written, those in its packed data included.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

const DATA: &str = "<script type=\"application/octet-stream\" id=\"data-";
/// The paragraph below the heading. Its class had another name in release 1.
const OWNER: [&str; 2] = ["</h1><p class=", "</p>"];
const ENTITIES: [[&str; 2]; 5] =
    [["&lt;", "<"], ["&gt;", ">"], ["&quot;", "\""], ["&#39;", "'"], ["&amp;", "&"]];

/// `edit` is given a part's name and text: the `owner` of a feedback page, which it cannot change,
/// pieces of `markup`, and the JSON of each named part of the data. The script and the styles stay,
/// since the page's policy has their hashes.
pub fn edit_page(page: &str, edit: &mut dyn FnMut(&str, &str) -> String) -> String {
    if !page.contains(DATA) {
        return edit("markup", page);
    }
    if super::is_feedback_page(page.as_bytes()) {
        replace_between(page, OWNER, |paragraph| {
            let owner = paragraph.split_once('>').map_or("", |(_, text)| text).to_owned();
            edit("owner", &ENTITIES.iter().fold(owner, |text, [old, new]| text.replace(old, new)))
        });
    }
    let page = replace_between(page, ["<title>", "</title>"], |title| edit("markup", title));
    let page = replace_between(&page, ["<header>", "</main>"], |body| edit("markup", body));
    replace_between(&page, [DATA, "</script>"], |part| {
        let edited = part.split_once("\">").and_then(|(name, packed)| {
            let deflated = BASE64_STANDARD.decode(packed).ok()?;
            let json = io::read_to_string(DeflateDecoder::new(&deflated[..])).ok()?;
            let new = Some(edit(name, &json)).filter(|new| *new != json)?;
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
            let deflated =
                encoder.write_all(new.as_bytes()).and_then(|()| encoder.finish()).ok()?;
            Some(format!("{name}\">{}", BASE64_STANDARD.encode(deflated)))
        });
        edited.unwrap_or_else(|| part.into())
    })
}

fn replace_between(
    text: &str,
    [opening, closing]: [&str; 2],
    mut replace: impl FnMut(&str) -> String,
) -> String {
    let pieces =
        text.split(opening).enumerate().map(|(at, piece)| match piece.split_once(closing) {
            Some((inside, after)) if at > 0 => replace(inside) + closing + after,
            _ => piece.into(),
        });
    pieces.collect::<Vec<String>>().join(opening)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_is_found_as_release_1_wrote_it() {
        let page = format!(
            "<div class=\"prose\"><h1>Feedback</h1><p class=\"lede\">O&#39;Neil (7)</p>{DATA}bots\"></script>"
        );
        let mut owners = Vec::new();
        let edited = edit_page(&page, &mut |part, text| {
            owners.extend((part == "owner").then(|| text.to_owned()));
            text.into()
        });
        assert_eq!((edited, owners), (page, vec!["O'Neil (7)".to_owned()]));
    }
}
