//! What a report says, apart from its layout. Text here is raw; each layout makes it safe.

use bifocal::Note;

use crate::grid::Grid;

/// Where a document is going, which decides how much of it is worth building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    /// The verdict, facts and notes alone.
    Remarks,
    /// Those, and tables.
    Terminal,
    /// Those, tables and figures.
    Page,
}

pub(crate) struct Document {
    pub(crate) medium: Medium,
    pub(crate) title: String,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) notes: Vec<String>,
    pub(crate) blocks: Vec<Block>,
}

/// The answer in plain words.
pub(crate) struct Verdict {
    pub(crate) tone: Tone,
    pub(crate) headline: String,
    pub(crate) details: Vec<String>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tone {
    Sound,
    Caution,
    Failed,
}

pub(crate) enum Block {
    Heading(String),
    Text(String),
    Table(Grid),
    /// Plots side by side, as SVG, under their caption.
    Figure {
        plots: Vec<String>,
        caption: String,
    },
}

impl Document {
    pub(crate) fn new(medium: Medium) -> Self {
        Self {
            medium,
            title: String::new(),
            verdict: None,
            facts: Vec::new(),
            notes: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Lists a setting or a size, if there is one.
    pub(crate) fn fact(&mut self, name: impl Into<String>, value: impl Into<Option<String>>) {
        self.facts.extend(value.into().map(|value| (name.into(), value)));
    }

    /// Lists the notes that the verdict has not already given.
    pub(crate) fn add_notes(&mut self, notes: &[Note]) {
        let said = self.verdict.as_ref().map_or(&[][..], |verdict| &verdict.details);
        let messages = notes.iter().map(|note| sentence(&note.message));
        self.notes.extend(messages.filter(|message| !said.contains(message)));
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub(crate) fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    pub(crate) fn table(&mut self, grid: impl Into<Grid>) {
        self.blocks.push(Block::Table(grid.into()));
    }

    /// Adds a figure to a page. No other medium pays for drawing it.
    pub(crate) fn figure(
        &mut self,
        caption: impl Into<String>,
        draw: impl FnOnce() -> Vec<String>,
    ) {
        let plots = if self.medium == Medium::Page { draw() } else { Vec::new() };
        if !plots.is_empty() {
            self.blocks.push(Block::Figure { plots, caption: caption.into() });
        }
    }
}

/// `message` with a full stop. Its first word may be a column's name, so its case stays.
pub(crate) fn sentence(message: &str) -> String {
    if message.ends_with(['.', '?']) { message.into() } else { format!("{message}.") }
}
