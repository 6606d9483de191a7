//! A page of the manual, laid out for a terminal.

use std::mem;

use console::{Style, Term};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Longer lines are hard to read, however wide the terminal is.
const WIDEST: usize = 100;
const INDENT: &str = "    ";

pub(crate) fn render(markdown: &str) -> String {
    let width = Term::stdout().size_checked().map_or(WIDEST, |(_, columns)| WIDEST.min(columns.into()));
    let mut page = Page { width, is_coloured: super::wants_colour(), ..Page::default() };
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| page.add(event));
    page.done.trim_end().to_owned() + "\n"
}

#[derive(Default)]
struct Page {
    width: usize,
    is_coloured: bool,
    done: String,
    /// The text of the paragraph, heading, item or cell that is being read.
    text: String,
    /// The number of a list's next item, if it has numbers.
    number: Option<u64>,
    /// The cells of a table's heading, and of its present row.
    columns: Vec<String>,
    cells: Vec<String>,
}

impl Page {
    fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.text += &text,
            Event::Code(code) if self.is_coloured => self.text += &self.styled(&code, Style::new().cyan()),
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::Start(Tag::List(first)) => self.number = first,
            Event::End(TagEnd::TableHead) => self.columns = mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => self.add_row(),
            Event::End(TagEnd::List(_) | TagEnd::Table) => self.done.push('\n'),
            Event::End(end @ (TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::CodeBlock))
            | Event::End(end @ (TagEnd::Item | TagEnd::TableCell)) => self.end_block(end),
            _ => {}
        }
    }

    fn end_block(&mut self, end: TagEnd) {
        let text = mem::take(&mut self.text);
        match end {
            TagEnd::Heading(level) => {
                let rule = if level as usize == 1 { "=" } else { "-" }.repeat(console::measure_text_width(&text));
                self.done += &format!("{}\n{rule}\n\n", self.styled(&text, Style::new().bold()));
            }
            TagEnd::CodeBlock => self.done += &(textwrap::indent(&text, INDENT) + "\n"),
            TagEnd::TableCell => self.cells.push(text),
            TagEnd::Item => {
                let mark = self.number.map_or_else(|| "  - ".to_owned(), |number| format!("{number:2}. "));
                self.number = self.number.map(|number| number + 1);
                self.wrap(&text, &mark, INDENT);
            }
            _ => {
                self.wrap(&text, "", "");
                self.done.push('\n');
            }
        }
    }

    /// Cells hold sentences, which would not fit side by side. So the first is a term, and the others stand under it.
    fn add_row(&mut self) {
        let (cells, deeper) = (mem::take(&mut self.cells), format!("{INDENT}  "));
        let is_labelled = self.columns.len() > 2;
        for (index, (column, cell)) in self.columns.clone().iter().zip(cells).enumerate() {
            match index {
                0 => self.wrap(&cell, "  ", "  "),
                _ if cell.is_empty() => {}
                _ if is_labelled => self.wrap(&format!("{column}: {cell}"), &deeper, &deeper),
                _ => self.wrap(&cell, &deeper, &deeper),
            }
        }
    }

    fn wrap(&mut self, text: &str, first: &str, later: &str) {
        let options = textwrap::Options::new(self.width).initial_indent(first).subsequent_indent(later);
        let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        self.done += &(textwrap::fill(text, options) + "\n");
    }

    fn styled(&self, text: &str, style: Style) -> String {
        style.force_styling(self.is_coloured).apply_to(text).to_string()
    }
}
