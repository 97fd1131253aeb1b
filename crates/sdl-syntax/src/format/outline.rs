//! Nests the pieces by their brackets, and parts what is in a bracket into statements or entries.

use super::piece::Piece;
use crate::token::Kind;

pub(super) enum Node<'a> {
    Piece(Piece<'a>),
    Bracket(Box<Bracket<'a>>),
}

pub(super) struct Bracket<'a> {
    pub opener: Piece<'a>,
    pub nodes: Vec<Node<'a>>,
    pub closer: Piece<'a>,
    pub shape: Shape,
    /// Whether a line ends right inside it, and not only within a bracket that it holds.
    pub is_broken: bool,
    /// Whether a line ends anywhere in it.
    pub spans_lines: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Statements, or the members of a type.
    Block,
    /// The braces of an `if` that gives a value.
    Arm,
    /// Any parentheses or square brackets, or a record.
    List,
}

/// A statement, an entry of a list with its comma, a clause of a comprehension, or a comment that starts a line.
pub(super) struct Entry<'a, 'n> {
    /// It is never empty.
    pub nodes: &'n [Node<'a>],
    /// The comments that follow it on its last line.
    pub comments: &'n [Node<'a>],
}

/// The top level of a script whose brackets are paired.
pub(super) fn read<'a>(pieces: &[Piece<'a>]) -> Vec<Node<'a>> {
    let mut outer = Vec::new();
    let mut nodes = Vec::new();
    for &piece in pieces {
        if piece.kind.is_opener() {
            outer.push((piece, std::mem::take(&mut nodes)));
        } else if piece.kind.is_closer()
            && let Some((opener, before)) = outer.pop()
        {
            let inside = std::mem::replace(&mut nodes, before);
            nodes.push(Node::Bracket(Box::new(Bracket::new(opener, inside, piece))));
        } else {
            nodes.push(Node::Piece(piece));
        }
    }
    nodes
}

impl<'a> Node<'a> {
    pub fn first(&self) -> &Piece<'a> {
        match self {
            Self::Piece(piece) => piece,
            Self::Bracket(bracket) => &bracket.opener,
        }
    }

    pub fn kind(&self) -> Kind {
        self.first().kind
    }

    pub fn is_comment(&self) -> bool {
        self.first().is_comment()
    }

    pub fn has_shape(&self, shape: Shape) -> bool {
        matches!(self, Self::Bracket(bracket) if bracket.shape == shape)
    }
}

impl<'a> Bracket<'a> {
    fn new(opener: Piece<'a>, nodes: Vec<Node<'a>>, closer: Piece<'a>) -> Self {
        let ends_a_line = |node: &Node| node.first().breaks > 0 || node.first().text.contains('\n');
        let is_broken = !nodes.is_empty() && (closer.breaks > 0 || nodes.iter().any(ends_a_line));
        let spans_lines =
            is_broken || nodes.iter().any(|node| matches!(node, Node::Bracket(inner) if inner.spans_lines));
        let shape = if opener.kind == Kind::OpenBrace { shape_of_braces(&nodes) } else { Shape::List };
        Self { opener, nodes, closer, shape, is_broken, spans_lines }
    }

    pub fn holds(&self, kind: Kind) -> bool {
        self.nodes.iter().any(|node| node.kind() == kind)
    }
}

fn shape_of_braces(nodes: &[Node]) -> Shape {
    let code = || nodes.iter().filter(|node| !node.is_comment());
    let has_statements = code().any(|node| node.kind() == Kind::Semicolon);
    let starts_with_field = code().nth(1).is_some_and(|node| matches!(node.kind(), Kind::Assign | Kind::Colon));
    if starts_with_field && !has_statements {
        Shape::List
    } else if has_statements || code().next_back().is_none_or(|last| last.has_shape(Shape::Block)) {
        Shape::Block
    } else {
        Shape::Arm
    }
}

/// Parts the nodes of a bracket. The comments on the line of its opener come first.
pub(super) fn entries<'a, 'n>(nodes: &'n [Node<'a>], shape: Shape) -> (&'n [Node<'a>], Vec<Entry<'a, 'n>>) {
    let (opening_comments, mut rest) = nodes.split_at(comments_on_the_line(nodes));
    let mut entries = Vec::new();
    let mut in_comprehension = false;
    while let Some(first) = rest.first() {
        in_comprehension |= first.kind() == Kind::For;
        let mut length = match shape {
            _ if first.is_comment() => 1,
            Shape::Block | Shape::Arm => length_of_statement(rest),
            Shape::List => length_of_entry(rest, in_comprehension),
        };
        while length > 1 && rest[length - 1].is_comment() {
            length -= 1;
        }
        let (nodes, after) = rest.split_at(length);
        let (comments, after) = after.split_at(comments_on_the_line(after));
        entries.push(Entry { nodes, comments });
        rest = after;
    }
    (opening_comments, entries)
}

fn comments_on_the_line(nodes: &[Node]) -> usize {
    nodes.iter().take_while(|node| node.is_comment() && node.first().breaks == 0).count()
}

fn length_of_statement(nodes: &[Node]) -> usize {
    let first = nodes[0].first();
    let is_handler = first.text == "on" && nodes.get(1).is_some_and(|next| next.kind() == Kind::Name);
    let ends_in_block = first.kind.starts_block_statement() || first.kind == Kind::OpenBrace || is_handler;
    for (index, node) in nodes.iter().enumerate() {
        if node.kind() == Kind::Semicolon {
            return index + 1;
        }
        if ends_in_block && node.has_shape(Shape::Block) {
            let next = nodes[index + 1..].iter().find(|next| !next.is_comment());
            if !next.is_some_and(|next| matches!(next.kind(), Kind::Else | Kind::Semicolon)) {
                return index + 1;
            }
        }
    }
    nodes.len()
}

fn length_of_entry(nodes: &[Node], in_comprehension: bool) -> usize {
    for (index, node) in nodes.iter().enumerate() {
        match node.kind() {
            Kind::Comma => return index + 1,
            Kind::For if index > 0 => return index,
            Kind::If if index > 0 && in_comprehension && nodes[index - 1].kind().ends_expression() => return index,
            _ => {}
        }
    }
    nodes.len()
}
