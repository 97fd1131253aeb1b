//! Finds the scripts in a Markdown page.

/// A fenced block of code.
pub struct Block {
    /// The number of the line that opens it.
    pub line: usize,
    pub text: String,
}

/// Each fenced block in this language, without the indentation of its fence.
pub fn blocks(page: &str, language: &str) -> Vec<Block> {
    let opening_fence = format!("```{language}");
    let mut blocks = Vec::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((number, opening)) = lines.next() {
        let Some(indent) = opening.trim_end().strip_suffix(&opening_fence) else { continue };
        let mut text = String::new();
        for (_, line) in lines.by_ref().take_while(|(_, line)| line.trim() != "```") {
            text += line.strip_prefix(indent).unwrap_or(line);
            text += "\n";
        }
        blocks.push(Block { line: number, text });
    }
    blocks
}
