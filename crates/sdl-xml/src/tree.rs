//! The tree. Its nodes lie in flat arrays and refer to the text by offsets, so building it takes few allocations.

use std::ops::Range;
use std::sync::OnceLock;

/// A parsed file.
#[derive(Clone, Default)]
pub struct Document {
    pub(crate) source: String,
    /// In the order of their start tags. The first has no name, and stands for the whole file.
    pub(crate) elements: Vec<ElementNode>,
    pub(crate) attributes: Vec<AttributeNode>,
    /// In the order of the file. White space between tags is left out.
    pub(crate) texts: Vec<TextNode>,
    /// The texts, and the values that differ from their source, with references replaced.
    pub(crate) decoded: String,
    pub(crate) root: u32,
    /// The offset of each line feed. It is built at the first use, since most files never need a line number.
    pub(crate) line_ends: OnceLock<Vec<u32>>,
}

/// An element of a [`Document`].
#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document,
    index: u32,
}

/// Identifies an element without borrowing its document. [`Document::element`] gives the element back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementId(pub(crate) u32);

/// An attribute of an [`Element`].
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    document: &'a Document,
    node: &'a AttributeNode,
}

/// A range of bytes or of nodes, at half the size of a `Range<usize>`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Default)]
pub(crate) struct ElementNode {
    pub bytes: Span,
    pub name: Span,
    /// Indices into [`Document::attributes`].
    pub attributes: Span,
    pub parent: u32,
    /// The index after its last descendant, which is that of its next sibling if it has one.
    pub subtree_end: u32,
}

#[derive(Clone)]
pub(crate) struct AttributeNode {
    pub name: Span,
    /// The bytes between the quotes.
    pub value: Span,
    /// Where the value is in [`Document::decoded`], if it differs from those bytes.
    pub decoded: Option<Span>,
}

/// Character data, references and CDATA sections that follow each other with no tag between them.
#[derive(Clone)]
pub(crate) struct TextNode {
    pub parent: u32,
    pub bytes: Span,
    pub decoded: Span,
}

impl Document {
    /// The root element. After [`parse_lenient`](crate::parse_lenient), a nameless one around all top-level elements.
    pub fn root(&self) -> Element<'_> {
        self.element(ElementId(self.root))
    }

    /// The element with this id, which must come from this document.
    pub fn element(&self, id: ElementId) -> Element<'_> {
        Element { document: self, index: id.0 }
    }

    /// The text that was parsed. All ranges are offsets into it, and count a byte order mark.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The number of the line that holds the byte at `offset`. The first line is 1.
    pub fn line(&self, offset: usize) -> usize {
        let find_ends = || self.source.match_indices('\n').map(|(end, _)| end as u32).collect();
        let line_ends = self.line_ends.get_or_init(find_ends);
        1 + line_ends.partition_point(|&end| (end as usize) < offset)
    }

    /// The bytes of each piece of text in the file, without the white space around it.
    pub fn text_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.texts.iter().map(|text| {
            let bytes = text.bytes.range();
            let written = &self.source[bytes.clone()];
            let start = bytes.end - written.trim_start().len();
            start..start + written.trim().len()
        })
    }
}

impl<'a> Element<'a> {
    /// Its name. [`parse`](crate::parse) leaves out a namespace prefix.
    #[inline]
    pub fn name(self) -> &'a str {
        &self.document.source[self.name_range()]
    }

    /// Its attribute with this name. If there are several, it is the last.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<Attribute<'a>> {
        self.attributes().rfind(|attribute| self.document.source.as_bytes()[attribute.name_range()] == *name.as_bytes())
    }

    /// The value of that attribute.
    #[inline]
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.attribute(name).map(Attribute::value)
    }

    /// All its attributes, in the order written.
    #[inline]
    pub fn attributes(self) -> impl DoubleEndedIterator<Item = Attribute<'a>> {
        let document = self.document;
        document.attributes[self.node().attributes.range()].iter().map(move |node| Attribute { document, node })
    }

    /// The elements directly inside it, in the order written.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.node().subtree_end;
        let child_at = move |index| (index < end).then_some(Self { index, ..self });
        std::iter::successors(child_at(self.index + 1), move |child| child_at(child.node().subtree_end))
    }

    /// Its children with this name.
    #[inline]
    pub fn children_named(self, name: &str) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.name() == name)
    }

    /// Its first child with this name.
    pub fn child(self, name: &str) -> Option<Self> {
        self.children_named(name).next()
    }

    /// All the elements inside it, at any depth, in the order written.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.node().subtree_end).map(move |index| Self { index, ..self })
    }

    /// The element that it is directly inside. The root has none.
    pub fn parent(self) -> Option<Self> {
        (self.index > self.document.root).then(|| Self { index: self.node().parent, ..self })
    }

    /// The element itself, then its parent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |element| element.parent())
    }

    /// The text and CDATA directly inside it, with references replaced, and without the white space around it all.
    pub fn text(self) -> String {
        let texts = &self.document.texts;
        let bytes = self.node().bytes;
        let first = texts.partition_point(|text| text.bytes.start < bytes.start);
        let inside = texts[first..].iter().take_while(|text| text.bytes.start < bytes.end);
        let own = inside.filter(|text| text.parent == self.index);
        let joined: String = own.map(|text| &self.document.decoded[text.decoded.range()]).collect();
        joined.trim().to_owned()
    }

    /// Its bytes, from the `<` of its start tag to the `>` of its end tag.
    pub fn range(self) -> Range<usize> {
        self.node().bytes.range()
    }

    /// The bytes of the name in its start tag, which is the best place for an error to point at.
    #[inline]
    pub fn name_range(self) -> Range<usize> {
        self.node().name.range()
    }

    /// The number of the line on which it starts.
    pub fn line(self) -> usize {
        self.document.line(self.range().start)
    }

    /// An id by which its document finds it again.
    pub fn id(self) -> ElementId {
        ElementId(self.index)
    }

    #[inline]
    fn node(self) -> &'a ElementNode {
        &self.document.elements[self.index as usize]
    }
}

impl<'a> Attribute<'a> {
    /// Its name as written, with any namespace prefix.
    #[inline]
    pub fn name(self) -> &'a str {
        &self.document.source[self.name_range()]
    }

    /// Its value, with references replaced, and with a space for each tab and line break, as XML prescribes.
    #[inline]
    pub fn value(self) -> &'a str {
        match self.node.decoded {
            Some(decoded) => &self.document.decoded[decoded.range()],
            None => &self.document.source[self.value_range()],
        }
    }

    /// Its bytes, from its name to its closing quote.
    pub fn range(self) -> Range<usize> {
        self.name_range().start..self.value_range().end + 1
    }

    /// The bytes of its name.
    #[inline]
    pub fn name_range(self) -> Range<usize> {
        self.node.name.range()
    }

    /// The bytes between its quotes.
    #[inline]
    pub fn value_range(self) -> Range<usize> {
        self.node.value.range()
    }
}

impl Span {
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
