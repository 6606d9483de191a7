//! Lists for a terminal: a heading, and aligned rows that may be cut short.

use unicode_width::UnicodeWidthStr;

use crate::output::escape;

/// A wider cell does not widen its column for the other rows.
const WIDEST_COLUMN: usize = 48;

pub(super) struct Page {
    text: String,
    /// Whether no list is cut short.
    is_complete: bool,
    pub(super) was_cut: bool,
}

impl Page {
    pub(super) fn new(is_complete: bool) -> Page {
        Page { text: String::new(), is_complete, was_cut: false }
    }

    /// Starts a section.
    pub(super) fn title(&mut self, title: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line(0, title);
    }

    pub(super) fn line(&mut self, indent: usize, line: &str) {
        self.text += &format!("{:indent$}{}\n", "", escape::line(line.trim_end()));
    }

    /// Shows the first `shown` rows, and nothing if there are none.
    pub(super) fn list(&mut self, heading: &str, shown: usize, mut rows: Vec<Vec<String>>) {
        if rows.is_empty() {
            return;
        }
        // One more row takes no more room than the line that counts it.
        let left_out = if self.is_complete || rows.len() <= shown + 1 { 0 } else { rows.split_off(shown).len() };
        self.line(2, heading);
        let width = |column: usize| {
            let widths = rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width());
            widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &rows {
            let padded =
                |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width.saturating_sub(cell.width()));
            self.line(4, &row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  "));
        }
        if left_out > 0 {
            self.was_cut = true;
            self.line(4, &format!("and {left_out} more"));
        }
    }

    pub(super) fn finish(self) -> String {
        escape::commands(&self.text)
    }
}
