//! The tree, its ranges and its errors, through the crate's API.

use sdl_xml::{Document, Element, ErrorKind, MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, parse, parse_lenient};

const SAMPLE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map [ <!ELEMENT map ANY> ]>
<map xmlns:x="urn:x">
  <!-- <road id="decoy"/> -->
  <road id="1" name = 'Stra&#223;e &amp; "Weg"'>
    <lane id="-1"/><x:lane id="é"></x:lane>
  </road>
  <note>a &lt; &gt; <![CDATA[<b>]]><i>not this</i> c</note>
  <road id="2" name=""/>
</map>
"#;

fn names<'a>(elements: impl Iterator<Item = Element<'a>>) -> Vec<&'a str> {
    elements.map(Element::name).collect()
}

#[test]
fn elements_are_found_in_every_direction() {
    let document = parse(SAMPLE).unwrap();
    let map = document.root();
    assert_eq!(names(map.children()), ["road", "note", "road"]);
    assert_eq!(names(map.descendants()), ["road", "lane", "lane", "note", "i", "road"]);
    let ids: Vec<_> = map.children_named("road").map(|road| road.value("id")).collect();
    assert_eq!(ids, [Some("1"), Some("2")]);
    let lane = map.child("road").unwrap().child("lane").unwrap();
    assert_eq!(names(lane.ancestors()), ["lane", "road", "map"]);
    assert!(map.child("lane").is_none());
    assert_eq!(lane.value("name"), None);
}

#[test]
fn values_texts_and_ranges_are_the_same_however_the_file_is_saved() {
    for text in [SAMPLE.to_owned(), format!("\u{feff}{SAMPLE}"), SAMPLE.replace('\n', "\r\n")] {
        let document = parse(&text).unwrap();
        let road = document.root().child("road").unwrap();
        let name = road.attribute("name").unwrap();
        assert_eq!(name.value(), "Straße & \"Weg\"");
        assert_eq!(&text[name.name_range()], "name");
        assert_eq!(&text[name.value_range()], r#"Stra&#223;e &amp; "Weg""#);
        assert_eq!(&text[name.range()], r#"name = 'Stra&#223;e &amp; "Weg"'"#);
        assert_eq!(&text[road.name_range()], "road");
        let lanes: Vec<_> = road.children().map(|lane| &text[lane.range()]).collect();
        assert_eq!(lanes, [r#"<lane id="-1"/>"#, r#"<x:lane id="é"></x:lane>"#]);
        assert_eq!(road.line(), 5);
        assert_eq!(document.line(road.range().end - 1), 7);
        assert_eq!(road.text(), "");
        assert_eq!(document.root().child("note").unwrap().text(), "a < > <b> c");
    }
}

#[test]
fn a_line_break_in_a_value_is_a_space() {
    assert_eq!(parse("<a b='1,\r\n\t2&#10;'/>").unwrap().root().value("b"), Some("1,  2\n"));
}

#[test]
fn a_document_outlives_its_text_and_finds_an_element_by_its_id() {
    let document = parse(String::from(SAMPLE)).unwrap();
    let id = document.root().children().last().unwrap().id();
    let found = std::thread::spawn(move || document.element(id).value("id").map(str::to_owned));
    assert_eq!(found.join().unwrap().as_deref(), Some("2"));
}

#[test]
fn each_mistake_has_its_message_and_its_place() {
    // Each row has the file, the text at which the error points, and the end of the message.
    for (text, place, message) in [
        ("<a><b></c></a>", "</c>", "expected `</b>`, but `</c>` was found"),
        ("<a/></a>", "</a>", "close tag `</a>` does not match any open tag"),
        ("<a/><b/>", "b/>", "`<b>` follows the root element"),
        ("<a/> stray", "stray", "there is text outside the root element"),
        ("<a x='1' x='2'/>", "x='2'", "`x` is given twice"),
        ("<a x='1'y='2'/>", "y=", "a space is missing before `y`"),
        ("<a x=1/>", "1/>", "an attribute of `<a>` has no quotes around its value"),
        ("<a x y='1'/>", "y=", "an attribute of `<a>` has no `=` after its name"),
        ("<a><b x=\"1/><c/></a>", "<b", "the quotes of this tag do not pair up"),
        ("<a x='<'/>", "x=", "the value of `x` lacks its closing quote, or has a `<` in place of `&lt;`"),
        ("<a \u{a0}x='1'/>", "\u{a0}x", r#"expected a name, found "\u{a0}x""#),
        ("<a><1/></a>", "1/>", r#"expected a name, found "1""#),
        ("<a x='R & D'/>", "x=", "an `&` must be written as `&amp;`"),
        ("<a>R & D</a>", "& D", "an `&` must be written as `&amp;`"),
        ("<a>&nbsp;</a>", "&nbsp;", "`&nbsp;` is no entity of XML"),
        ("<a>\0</a>", "\0", "XML does not allow the character U+0000"),
        ("<a><!-- <b/></a>", "<!--", "`-->` not found before end of input"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "<!ENTITY", "may declare no entities: write out their values"),
        ("<a><b>", "b>", "the file ends before `</b>`"),
        ("<a><b x='", "<b", "the file ends before the end of this tag"),
        ("<!-- -->", "<!--", "the file ends before its first element"),
    ] {
        let error = parse(text).err().expect(text);
        assert!(error.to_string().ends_with(message), "{text}: {error}");
        assert!(text[error.range().start..].starts_with(place), "{text}: {:?}", error.range());
    }
}

#[test]
fn an_error_knows_its_line_and_the_elements_around_it() {
    let error = parse(b"<map>\n<road id='7'>\n<name>Stra\xdfe</name></road></map>").err().unwrap();
    assert_eq!(*error.kind(), ErrorKind::NotUtf8);
    assert_eq!(error.line(), 3);
    assert_eq!(names(error.enclosing().unwrap().ancestors()), ["name", "road", "map"]);

    let error = parse("<map>\n<road id='7'>\n<lane/>\n\n").err().unwrap();
    assert_eq!(error.line(), 3);
    assert_eq!(error.enclosing().unwrap().value("id"), Some("7"));
}

#[test]
fn the_lenient_parser_takes_what_only_resembles_xml() {
    let text = "<a x='1' x='<2'3.y=''/> stray &nbsp; text <!-- -- --><b:c/>";
    let document = parse_lenient(text).unwrap();
    assert_eq!(names(document.root().children()), ["a", "b:c"]);
    let a = document.root().child("a").unwrap();
    assert_eq!(a.attributes().map(|attribute| attribute.name()).collect::<Vec<_>>(), ["x", "x", "3.y"]);
    assert_eq!(a.value("x"), Some("<2"));
    assert_eq!(document.text_ranges().map(|range| &text[range]).collect::<Vec<_>>(), ["stray &nbsp; text"]);
    assert_eq!(parse_lenient("").unwrap().root().children().count(), 0);
}

#[test]
fn the_limits_hold_at_their_edges() {
    let refusal = |text: String| parse(text).err().map(|error| error.kind().clone());
    let nested = |depth: usize| "<a>".repeat(depth) + &"</a>".repeat(depth);
    assert_eq!(refusal(nested(MAX_DEPTH)), None);
    assert_eq!(refusal(nested(MAX_DEPTH + 1)), Some(ErrorKind::TooDeep));

    let with_attributes = |count| format!("<a{}/>", (0..count).map(|n| format!(" a{n}=''")).collect::<String>());
    assert_eq!(refusal(with_attributes(MAX_ATTRIBUTES)), None);
    assert_eq!(refusal(with_attributes(MAX_ATTRIBUTES + 1)), Some(ErrorKind::TooManyAttributes));
    assert!(parse_lenient(with_attributes(MAX_ATTRIBUTES + 1)).is_ok());

    assert_eq!(*parse(vec![0; MAX_BYTES + 1]).err().unwrap().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for cut in 0..SAMPLE.trim_end().len() {
        assert!(parse(&SAMPLE.as_bytes()[..cut]).is_err(), "cut at {cut}");
    }
}

#[test]
fn every_range_lies_in_the_text_whatever_is_put_into_it() {
    let pieces = ["<", ">", "/", "'", "\"", "=", "&", ";", "é", "\u{feff}", "<!", "<?", "]]>", "</a>", "<>", "<é é"];
    for (offset, _) in SAMPLE.char_indices() {
        for piece in pieces {
            let text = format!("{}{piece}{}", &SAMPLE[..offset], &SAMPLE[offset..]);
            for outcome in [parse(&text), parse_lenient(&text)] {
                match outcome {
                    Ok(document) => assert_sound_ranges(&document),
                    Err(error) => assert!(text.get(error.range()).is_some(), "{text}: {error}"),
                }
            }
        }
    }
}

fn assert_sound_ranges(document: &Document) {
    let text = document.source();
    for element in document.root().descendants() {
        let written = &text[element.range()];
        assert!(written.starts_with('<') && written.ends_with('>') && written.contains(element.name()), "{text}");
        for attribute in element.attributes() {
            let written = &text[attribute.range()];
            assert!(written.starts_with(attribute.name()) && written.ends_with(['"', '\'']), "{text}");
        }
    }
    assert!(document.text_ranges().all(|range| text.get(range).is_some()), "{text}");
}
