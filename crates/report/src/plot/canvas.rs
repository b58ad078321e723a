//! kuva's axes and scene, set up the same way for every plot.

use std::sync::Arc;

use kuva::backend::svg::SvgBackend;
use kuva::render::axis::{add_axes_and_grid, add_labels_and_title};
use kuva::render::layout::{AxisLabelOverlap, ComputedLayout, Layout, TickFormat};
use kuva::render::render::{Primitive, Scene, TextAnchor};
use kuva::render::theme::Theme;

use super::Frame;
use super::marks::{Path, Pixel, Style};
use crate::text::{printable, shortened, shortest};

const FONT_SIZE: u32 = 12;
/// A generous mean width of a character, in pixels.
pub(super) const CHARACTER_WIDTH: f64 = 7.0;
const LEGEND_ROW: f64 = 18.0;
const LONGEST_LABEL: usize = 40;
const INK: &str = "#222222";

/// The two ends of an axis.
pub(super) type Range = (f64, f64);

/// What the legend shows beside a name.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Line,
    Marker,
    Block,
}

/// The range of `values` with a margin; a lone value gets room around it.
pub(super) fn span(values: impl IntoIterator<Item = f64>, log: bool) -> Range {
    let scaled = values
        .into_iter()
        .map(|value| if log { value.ln() } else { value })
        .filter(|value| value.is_finite());
    let (low, high) = scaled
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 1.0));
    let size = low.abs().max(high.abs());
    let margin = match high - low {
        _ if size == 0.0 => 1.0,
        width if width > 1e-9 * size => 0.04 * width,
        _ => 0.1 * size,
    };
    if log { ((low - margin).exp(), (high + margin).exp()) } else { (low - margin, high + margin) }
}

/// Users' text as a label: kuva would read `$…$` as mathematics.
fn literal(text: &str, limit: usize) -> String {
    shortened(&printable(text), limit).replace('$', r"\$")
}

/// A tick's label. Thousands and millions take a letter, so that neighbours do not touch.
fn tick(value: f64) -> String {
    match value.abs() {
        1e4..1e6 => format!("{}k", shortest(value / 1e3, 7)),
        1e6..1e9 => format!("{}M", shortest(value / 1e6, 7)),
        _ => shortest(value, 7),
    }
}

/// Axes over exactly `x` and `y`, with `frame`'s size and labels.
pub(super) fn layout(frame: &Frame, x: Range, y: Range) -> Layout {
    let theme = Theme {
        grid_color: "#e8e8e8".into(),
        axis_color: "#777".into(),
        tick_color: "#777".into(),
        ..Theme::light()
    };
    let mut layout = Layout::new(x, y)
        .with_theme(theme)
        .with_width(frame.width)
        .with_height(frame.height)
        .with_ticks(if frame.width < 320.0 { 3 } else { 5 })
        .with_title_size(FONT_SIZE + 2)
        .with_label_size(FONT_SIZE)
        .with_tick_size(FONT_SIZE - 1)
        .with_tick_format(TickFormat::Custom(Arc::new(tick)))
        .with_x_label_overlap(AxisLabelOverlap::Thin)
        .with_x_axis_min(x.0)
        .with_x_axis_max(x.1)
        .with_y_axis_min(y.0)
        .with_y_axis_max(y.1);
    let label =
        |text: &str, room: f64| (!text.is_empty()).then(|| literal(text, (room / 6.0) as usize));
    // Left alone, kuva gives up this margin in a narrow frame, and cuts the last tick's label.
    layout.force_margin_right = Some(3.0 * CHARACTER_WIDTH);
    layout.title = label(&frame.title, 0.75 * frame.width);
    layout.x_label = label(&frame.x_label, frame.width);
    layout.y_label = label(&frame.y_label, frame.height);
    layout
}

/// Names the vertical axis at the given positions instead of numbering it.
pub(super) fn name_rows<'a>(layout: &mut Layout, rows: impl IntoIterator<Item = (&'a str, f64)>) {
    let (labels, positions) =
        rows.into_iter().map(|(label, y)| (literal(label, LONGEST_LABEL), y)).unzip();
    layout.y_categories = Some(labels);
    layout.y_category_positions = Some(positions);
}

/// A plot being drawn.
pub(super) struct Canvas {
    scene: Scene,
    axes: ComputedLayout,
}

impl Canvas {
    pub(super) fn new(layout: &Layout) -> Self {
        let axes = ComputedLayout::from_layout(layout);
        let mut scene = Scene::new(axes.width, axes.height);
        scene.font_family = Some("Helvetica, Arial, sans-serif".into());
        scene.text_color = Some(INK.into());
        add_axes_and_grid(&mut scene, &axes, layout);
        add_labels_and_title(&mut scene, &axes, layout);
        Self { scene, axes }
    }

    /// Where a point falls; one beyond the axes stops at their edge.
    pub(super) fn at(&self, (x, y): (f64, f64)) -> Pixel {
        let within = |value: f64, (low, high): Range| value.max(low).min(high);
        (
            self.axes.map_x(within(x, self.axes.x_range)),
            self.axes.map_y(within(y, self.axes.y_range)),
        )
    }

    pub(super) fn add(&mut self, mark: Primitive) {
        self.scene.add(mark);
    }

    /// A path through `points`, given in the axes' units.
    pub(super) fn path(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Path {
        let mut path = Path::default();
        path.line(
            points
                .into_iter()
                .filter(|(x, y)| x.is_finite() && y.is_finite())
                .map(|point| self.at(point)),
        );
        path
    }

    /// A dashed reference line; an infinite coordinate means the edge of the plot.
    pub(super) fn guide(&mut self, from: (f64, f64), to: (f64, f64)) {
        self.add(Path::default().line([self.at(from), self.at(to)]).stroked(
            "#555555",
            1.0,
            Some("4 3"),
        ));
    }

    /// A dashed horizontal line at `y`.
    pub(super) fn level(&mut self, y: f64) {
        self.guide((f64::NEG_INFINITY, y), (f64::INFINITY, y));
    }

    /// Text that starts at `x` and is centred on `y`.
    pub(super) fn label(&mut self, (x, y): Pixel, text: &str) {
        self.add(Primitive::Text {
            x: x.round(),
            y: y.round() + 4.0,
            content: literal(text, LONGEST_LABEL),
            size: FONT_SIZE - 1,
            anchor: TextAnchor::Start,
            rotate: None,
            bold: false,
            color: None,
        });
    }

    /// Adds rows below the plot that name each series.
    pub(super) fn legend<'a>(&mut self, names: impl IntoIterator<Item = &'a str>, key: Key) {
        let left = self.axes.margin_left.min(60.0);
        let mut x = f64::INFINITY;
        for (index, name) in names.into_iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let width = 36.0 + 6.0 * name.chars().count().min(LONGEST_LABEL) as f64;
            if x + width > self.scene.width {
                x = left;
                self.scene.height += LEGEND_ROW;
            }
            let (y, style) = (self.scene.height - 0.6 * LEGEND_ROW, Style(index));
            let mut path = Path::default();
            self.add(match key {
                Key::Line => {
                    path.line([(x, y), (x + 20.0, y)]).stroked(style.colour(), 2.0, style.dash())
                }
                Key::Marker => path.marker((x + 14.0, y), style).filled(style.colour(), 1.0),
                Key::Block => path
                    .rectangle((x + 8.0, y - 5.0), (x + 20.0, y + 5.0))
                    .filled(style.colour(), 1.0),
            });
            self.label((x + 24.0, y), name);
            x += width;
        }
    }

    pub(super) fn finish(self) -> String {
        // kuva writes no view box, without which a page cannot scale the plot.
        let opening = format!(r#"<svg viewBox="0 0 {} {}" "#, self.scene.width, self.scene.height);
        SvgBackend::new().render_scene(&self.scene).replacen("<svg ", &opening, 1)
    }
}
