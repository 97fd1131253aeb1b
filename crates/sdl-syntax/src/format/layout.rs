//! Decides where the lines end, and indents them.
//!
//! A block or a list that the author has broken stays broken. One on a single line stays there if it fits.

use pretty::{Arena, Doc, DocAllocator, DocBuilder};

use super::outline::{Bracket, Entry, Node, Shape, entries};
use super::piece::Piece;
use crate::token::Kind;

const WIDTH: usize = 120;
const INDENT: isize = 4;

type Layout<'a> = DocBuilder<'a, Arena<'a>>;

pub(super) fn render(script: &[Node]) -> String {
    if script.is_empty() {
        return String::new();
    }
    let arena = Arena::new();
    let mut text = Printer { arena: &arena }.script(script).pretty(WIDTH).to_string();
    text.push('\n');
    text
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    arena: &'a Arena<'a>,
}

impl<'a> Printer<'a> {
    fn script(self, nodes: &[Node<'a>]) -> Layout<'a> {
        let (comments, statements) = entries(nodes, Shape::Block);
        let mut layout = self.comments(comments, false);
        if !comments.is_empty()
            && let Some(first) = statements.first()
        {
            layout += self.new_line(first);
        }
        layout + self.statements(&statements, true)
    }

    fn bracket(self, bracket: &Bracket<'a>) -> Layout<'a> {
        // One level takes several kilobytes in a debug build, and a host's thread may have a small stack.
        const STACK_MARGIN: usize = 64 << 10;
        const STACK_SEGMENT: usize = 1 << 20;

        let inside = stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, || match bracket.shape {
            _ if bracket.nodes.is_empty() => self.arena.nil(),
            Shape::Block | Shape::Arm => self.block(bracket),
            Shape::List => self.list(bracket),
        });
        self.piece(&bracket.opener) + inside + self.piece(&bracket.closer)
    }

    /// It is no group of its own, so that the blocks of an `if` and its `else` break together.
    fn block(self, block: &Bracket<'a>) -> Layout<'a> {
        let line = if block.is_broken { self.arena.hardline() } else { self.arena.line() };
        let (comments, statements) = entries(&block.nodes, block.shape);
        let mut layout = self.comments(comments, true);
        if !statements.is_empty() {
            layout += (line.clone() + self.statements(&statements, block.is_broken)).nest(INDENT);
        }
        layout + line
    }

    fn statements(self, statements: &[Entry<'a, '_>], is_broken: bool) -> Layout<'a> {
        let mut layout = self.arena.nil();
        for (index, statement) in statements.iter().enumerate() {
            if index > 0 {
                layout += if is_broken { self.new_line(statement) } else { self.arena.line() };
            }
            layout += self.code(statement.nodes) + self.comments(statement.comments, true);
        }
        layout
    }

    fn list(self, list: &Bracket<'a>) -> Layout<'a> {
        let (comments, entries) = entries(&list.nodes, Shape::List);
        let opening = self.comments(comments, list.is_broken);
        if list.is_broken {
            if entries.is_empty() {
                return opening + self.arena.hardline();
            }
            let rows = self.arena.hardline() + self.rows(&entries, lacks_last_comma(list));
            return opening + rows.nest(INDENT) + self.arena.hardline();
        }

        // Breaking around a single entry gains little, and a list such as `f(a, [` leaves the breaking to the inner one.
        let may_break = entries.len() > 1 && !list.spans_lines;
        let gap = if may_break { self.arena.line() } else { self.arena.space() };
        let comma = (may_break && lacks_last_comma(list)).then(|| self.arena.text(",").flat_alt(self.arena.nil()));
        let mut layout = self.arena.nil();
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 || (!comments.is_empty() && !may_break) {
                layout += gap.clone();
            }
            layout += self.code(entry.nodes);
            if index + 1 == entries.len() {
                layout += comma.clone();
            }
            layout += self.comments(entry.comments, true);
        }
        if !may_break {
            return opening + layout;
        }
        if comments.is_empty() {
            return ((self.arena.line_() + layout).nest(INDENT) + self.arena.line_()).group();
        }
        // A comment touches the opener only while the list is on one line.
        let space = self.without_width(" ").flat_alt(self.arena.nil());
        (space + opening + (gap + layout).nest(INDENT) + self.arena.line_()).group()
    }

    /// The entries of a broken list. Those that share a line go on sharing it, if they fit.
    fn rows(self, entries: &[Entry<'a, '_>], adds_comma: bool) -> Layout<'a> {
        let last = entries.iter().rposition(|entry| !entry.nodes[0].is_comment());
        let mut layout = self.arena.nil();
        let mut row = self.arena.nil();
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 && entry.nodes[0].first().breaks > 0 {
                layout += row.group() + self.new_line(entry);
                row = self.arena.nil();
            } else if index > 0 {
                row += self.arena.line();
            }
            row += self.code(entry.nodes);
            if adds_comma && last == Some(index) {
                row += self.arena.text(",");
            }
            row += self.comments(entry.comments, true);
        }
        layout + row.group()
    }

    /// A statement or an entry. Where the author has gone on in a new line, that line is indented.
    fn code(self, nodes: &[Node<'a>]) -> Layout<'a> {
        let mut layout = self.node(&nodes[0]);
        let mut indent = 0;
        for (index, node) in nodes.iter().enumerate().skip(1) {
            let previous = &nodes[index - 1];
            let has_braces = node.has_shape(Shape::Block) || node.has_shape(Shape::Arm);
            let is_last = nodes[index + 1..].iter().all(|next| next.kind() == Kind::Semicolon);
            let starts_line = node.first().breaks > 0 && (!has_braces || previous.is_comment());
            if node.has_shape(Shape::Block) || previous.has_shape(Shape::Block) || node.kind() == Kind::Else {
                indent = 0;
            } else if starts_line {
                indent = INDENT;
            }
            let gap = if starts_line {
                self.arena.hardline()
            } else if previous.kind() == Kind::Comma && node.kind() == Kind::String && is_last {
                // The message of an `expect` moves to the next line before its condition is broken.
                layout += (self.arena.line() + self.node(node)).nest(INDENT).group();
                continue;
            } else if node.is_comment() {
                self.without_width(" ")
            } else if node.first().has_space {
                self.arena.space()
            } else {
                self.arena.nil()
            };
            layout += (gap + self.node(node)).nest(indent);
        }
        layout.group()
    }

    fn node(self, node: &Node<'a>) -> Layout<'a> {
        match node {
            Node::Piece(piece) => self.piece(piece),
            Node::Bracket(bracket) => self.bracket(bracket),
        }
    }

    fn piece(self, piece: &Piece<'a>) -> Layout<'a> {
        if piece.is_comment() { self.without_width(piece.text) } else { self.arena.text(piece.text) }
    }

    fn comments(self, comments: &[Node<'a>], starts_with_space: bool) -> Layout<'a> {
        let mut layout = self.arena.nil();
        for (index, comment) in comments.iter().enumerate() {
            if index > 0 || starts_with_space {
                layout += self.without_width(" ");
            }
            layout += self.node(comment);
        }
        layout
    }

    /// The line break before an entry, with one blank line if the author has left any.
    fn new_line(self, entry: &Entry) -> Layout<'a> {
        // The blank line is written as text, since the library would indent it.
        let blank = if entry.nodes[0].first().breaks > 1 { self.without_width("\n") } else { self.arena.nil() };
        blank + self.arena.hardline()
    }

    /// Text that does not count towards the width, so that a long comment never breaks the code before it.
    fn without_width(self, text: &'a str) -> Layout<'a> {
        let text = self.arena.alloc(Doc::BorrowedText(text));
        DocBuilder(self.arena, Doc::RenderLen(0, text).into())
    }
}

/// Whether a list may take a comma after its last entry, and has none. After an `expect`, one would ask for a message.
fn lacks_last_comma(list: &Bracket) -> bool {
    let last = list.nodes.iter().rfind(|node| !node.is_comment());
    list.holds(Kind::Comma)
        && !list.holds(Kind::Expect)
        && !list.holds(Kind::For)
        && last.is_some_and(|last| last.kind() != Kind::Comma)
}
