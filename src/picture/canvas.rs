//! A grid of terminal cells, on which wires join where they meet.

use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Ink {
    #[default]
    Plain,
    Strong,
    Faint,
    Owner,
    Value,
    Ended,
    Fault,
}

impl Ink {
    pub(super) fn paint(self, text: &str, is_coloured: bool) -> String {
        let code = match self {
            Ink::Strong if is_coloured => "1",
            Ink::Faint if is_coloured => "2",
            Ink::Owner if is_coloured => "36",
            Ink::Value if is_coloured => "32",
            Ink::Ended if is_coloured => "33",
            Ink::Fault if is_coloured => "1;31",
            _ => return text.to_owned(),
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// A column and a line.
pub(super) type Point = (usize, usize);

const LEFT: usize = 1;
const RIGHT: usize = 2;
const UP: usize = 4;
const DOWN: usize = 8;
/// The glyph for each set of directions.
const WIRES: [char; 16] = [' ', '─', '─', '─', '│', '╯', '╰', '┴', '│', '╮', '╭', '┬', '│', '┤', '├', '┼'];

#[derive(Clone, Default)]
struct Tile {
    /// It hides any wire. It is empty in the second half of a wide character.
    text: Option<String>,
    ink: Ink,
    directions: usize,
    /// Whether a wire turns here. Wires that only cross are not joined.
    is_joint: bool,
}

#[derive(Default)]
pub(super) struct Canvas(Vec<Vec<Tile>>);

/// How many cells `text` takes.
pub(super) fn width(text: &str) -> usize {
    text.chars().filter_map(UnicodeWidthChar::width).sum()
}

impl Canvas {
    fn tile(&mut self, (x, y): Point) -> &mut Tile {
        self.0.resize(self.0.len().max(y + 1), Vec::new());
        let line = &mut self.0[y];
        line.resize(line.len().max(x + 1), Tile::default());
        &mut line[x]
    }

    pub(super) fn write(&mut self, (mut x, y): Point, text: &str, ink: Ink) {
        let mut last = x;
        for character in text.chars() {
            let width = character.width().unwrap_or(0);
            for half in 0..width {
                *self.tile((x + half, y)) = Tile { text: Some(String::new()), ink, ..Tile::default() };
                last = x;
            }
            self.tile((last, y)).text.get_or_insert_default().push(character);
            x += width;
        }
    }

    /// Draws a wire through points, each straight across or straight along from the one before.
    pub(super) fn wire(&mut self, points: &[Point]) {
        for pair in points.windows(2) {
            let (from, to) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
            for x in from.0..to.0 {
                self.tile((x, from.1)).directions |= RIGHT;
                self.tile((x + 1, from.1)).directions |= LEFT;
            }
            for y in from.1..to.1 {
                self.tile((from.0, y)).directions |= DOWN;
                self.tile((from.0, y + 1)).directions |= UP;
            }
        }
        points.iter().for_each(|&point| self.tile(point).is_joint = true);
    }

    pub(super) fn lines(&self, is_coloured: bool) -> Vec<String> {
        let glyph = |tile: &Tile| match &tile.text {
            Some(text) => text.clone(),
            None if tile.directions == LEFT | RIGHT | UP | DOWN && !tile.is_joint => "│".to_owned(),
            None => WIRES[tile.directions].to_string(),
        };
        let run = |tiles: &[Tile]| tiles[0].ink.paint(&tiles.iter().map(glyph).collect::<String>(), is_coloured);
        self.0.iter().map(|line| line.chunk_by(|a, b| a.ink == b.ink).map(run).collect()).collect()
    }
}
