//! Finds the scripts in a Markdown page.

/// The line number and the text of each fenced block in this language.
pub fn blocks(page: &str, language: &str) -> Vec<(usize, String)> {
    let (mut blocks, mut lines) = (Vec::new(), (1..).zip(page.lines()));
    while let Some((number, opening)) = lines.next() {
        let Some((indent, _)) = opening.trim_end().split_once("```").filter(|(_, its)| *its == language) else {
            continue;
        };
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        blocks.push((number, body.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect()));
    }
    blocks
}
