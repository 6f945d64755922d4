//! Markup into which users' text can only go escaped.

use std::{fmt, ops::AddAssign};

use icc_knn::table::terminal_safe;

/// `format!` for markup: every argument that is not itself [`Html`] is escaped. `concat!` makes
/// captures such as `{name}`, which would slip past that, a compile error.
macro_rules! html {
    ($template:literal $(, $value:expr)* $(,)?) => {
        $crate::html::Html::trusted(format!(
            concat!($template) $(, $crate::html::Escaped(&$value))*
        ))
    };
}

#[derive(Clone, Debug, Default)]
pub struct Html(String);

impl Html {
    /// For text written in this crate, never for the user's.
    pub fn trusted(markup: impl Into<String>) -> Self {
        Self(markup.into())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl AddAssign<Option<Html>> for Html {
    fn add_assign(&mut self, more: Option<Self>) {
        *self += more.unwrap_or_default();
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        Self(pieces.into_iter().map(Self::into_string).collect())
    }
}

/// What can stand in an element or a quoted attribute.
pub trait Markup {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;
}

pub struct Escaped<'a>(pub &'a dyn Markup);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(out)
    }
}

impl Markup for Html {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Markup for str {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        terminal_safe(self)
            .chars()
            .try_for_each(|letter| match letter {
                '&' => out.write_str("&amp;"),
                '<' => out.write_str("&lt;"),
                '>' => out.write_str("&gt;"),
                '"' => out.write_str("&quot;"),
                _ => fmt::Write::write_char(out, letter),
            })
    }
}

impl Markup for String {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().write(out)
    }
}

impl Markup for f64 {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Markup for usize {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl<T: Markup + ?Sized> Markup for &T {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).write(out)
    }
}

impl<T: Markup> Markup for Option<T> {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().map_or(Ok(()), |inner| inner.write(out))
    }
}
