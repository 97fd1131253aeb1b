//! JUnit's XML, as CI systems read it.

use std::io::{self, Write};

use quick_xml::events::{BytesDecl, BytesText, Event};

use sdl::Verdict;

/// One test case.
pub struct Case {
    /// What a CI system lists it as.
    pub name: String,
    /// It decides between a pass, a failure, an error and a skip.
    pub verdict: Verdict,
    /// Why it has not passed, in a line. If it is empty, the verdict stands in.
    pub message: String,
    /// The same at length.
    pub details: String,
}

/// Writes a whole file, with one suite.
pub fn write_junit(to: &mut impl Write, suite: &str, cases: &[Case]) -> io::Result<()> {
    let (mut xml, suite) = (quick_xml::Writer::new_with_indent(&mut *to, ' ', 2), legal(suite));
    let count = |tag| cases.iter().filter(|case| case.tag() == Some(tag)).count().to_string();
    let mut counts =
        vec![("tests", cases.len().to_string()), ("failures", count("failure")), ("errors", count("error"))];
    if cases.iter().any(|case| case.verdict == Verdict::Discarded) {
        counts.push(("skipped", count("skipped")));
    }
    let attributes = || [("name", &*suite)].into_iter().chain(counts.iter().map(|(name, count)| (*name, &**count)));
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(attributes()).write_inner_content(|xml| {
        let element = xml.create_element("testsuite").with_attributes(attributes());
        element.write_inner_content(|xml| cases.iter().try_for_each(|case| case.write(xml, &suite))).map(drop)
    })?;
    writeln!(to).and_then(|()| to.flush())
}

impl Case {
    /// A run that was cut short has not passed.
    fn tag(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Pass => None,
            Verdict::Fail => Some("failure"),
            Verdict::Discarded => Some("skipped"),
            _ => Some("error"),
        }
    }

    fn write(&self, xml: &mut quick_xml::Writer<impl Write>, suite: &str) -> io::Result<()> {
        let element =
            xml.create_element("testcase").with_attributes([("classname", suite), ("name", &legal(&self.name))]);
        let Some(tag) = self.tag() else { return element.write_empty().map(drop) };
        let message = if self.message.is_empty() { self.verdict.to_string() } else { legal(&self.message) };
        let written = element.write_inner_content(|xml| {
            xml.create_element(tag)
                .with_attribute(("message", &*message))
                .write_text_content(BytesText::new(&legal(&self.details)))
                .map(drop)
        });
        written.map(drop)
    }
}

/// XML 1.0 has no way to write these characters, not even an escape.
fn legal(text: &str) -> String {
    text.replace(|character| matches!(character, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
