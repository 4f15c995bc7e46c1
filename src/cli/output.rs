//! Where a command's data goes, and in which format.

use std::io::{self, IsTerminal, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::table::Table;
use super::usage;
use crate::Format;
use crate::output::csv::write_row;
use crate::store::replace_file;

const BUFFER_SIZE: usize = 64 << 10;
/// The second argument of [`ValueEnum::from_str`].
const IGNORE_CASE: bool = true;

/// Every format of any command.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "lower")]
pub(super) enum OutputFormat {
    Table,
    #[value(alias = "ttl")]
    Turtle,
    #[value(alias = "nt")]
    NTriples,
    #[value(alias = "nq")]
    NQuads,
    TriG,
    #[value(aliases = ["rdf", "foaf", "owl"])]
    RdfXml,
    JsonLd,
    #[value(alias = "srj")]
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    Mf2,
    Friends,
    Csv,
    Tsv,
    #[value(alias = "srx")]
    Xml,
    #[value(alias = "vcard")]
    Vcf,
    #[value(alias = "ical")]
    Ics,
    Opml,
    GraphMl,
    Sites,
    #[value(alias = "htm")]
    Html,
    Blogroll,
    Mastodon,
    Links,
    Atom,
}

impl OutputFormat {
    /// The same format as the library names it, if a circle can be exported in it.
    pub fn export_format(self) -> Option<Format> {
        Some(match self {
            Self::Turtle => Format::Turtle,
            Self::NTriples => Format::NTriples,
            Self::NQuads => Format::NQuads,
            Self::TriG => Format::TriG,
            Self::RdfXml => Format::RdfXml,
            Self::JsonLd => Format::JsonLd,
            Self::Json => Format::Json,
            Self::Csv => Format::Csv,
            Self::Vcf => Format::Vcf,
            Self::Opml => Format::Opml,
            Self::GraphMl => Format::GraphMl,
            Self::Sites => Format::Sites,
            Self::Html => Format::Html,
            Self::Blogroll => Format::Blogroll,
            Self::Mastodon => Format::Mastodon,
            Self::Links => Format::Links,
            _ => return None,
        })
    }

    /// As `--format` spells it.
    pub fn name(self) -> String {
        self.to_possible_value()
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }

    pub fn rdf(self) -> Option<oxrdfio::RdfFormat> {
        self.export_format()?.rdf()
    }

    /// The formats that a file with this extension may be in, the likeliest first.
    fn with_extension(extension: &str) -> Vec<Self> {
        if extension.eq_ignore_ascii_case("txt") {
            return vec![Self::Sites, Self::Table, Self::Friends];
        }
        match Self::from_str(extension, IGNORE_CASE) {
            Ok(Self::Xml) => vec![Self::Xml, Self::RdfXml, Self::Atom],
            Ok(Self::Json) => vec![Self::Json, Self::Jsonl, Self::Mf2],
            Ok(Self::Jsonl) => vec![Self::Jsonl, Self::Mf2],
            format => format.into_iter().collect(),
        }
    }
}

/// The formats of one command.
pub(super) trait FormatSet: Send + Sync + 'static {
    const ALL: &[OutputFormat];
    /// The help text of `--format`.
    const HELP: &str;
    /// The default off a terminal. On one, it is the first of [`Self::ALL`].
    const PIPED: OutputFormat = Self::ALL[0];
}

/// The formats of a short report.
pub(super) struct Reports;

impl FormatSet for Reports {
    const ALL: &[OutputFormat] = &[OutputFormat::Table, OutputFormat::Json];
    const HELP: &str = "The format [default: table]";
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output<S: FormatSet> {
    /// Write to this file, which is replaced only once the new one is whole
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "F", help = S::HELP)]
    #[arg(ignore_case = true, value_parser = format_parser(S::ALL))]
    format: Option<OutputFormat>,
    #[arg(skip)]
    format_set: PhantomData<S>,
}

fn format_parser(formats: &[OutputFormat]) -> impl TypedValueParser<Value = OutputFormat> {
    PossibleValuesParser::new(formats.iter().filter_map(OutputFormat::to_possible_value))
        .try_map(|name| OutputFormat::from_str(&name, IGNORE_CASE))
}

impl<S: FormatSet> Output<S> {
    /// `None` if the data goes to stdout.
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    /// The terminal's width, if the data goes to one.
    pub fn terminal_width(&self) -> Option<usize> {
        if self.file().is_some() || !io::stdout().is_terminal() {
            return None;
        }
        let (_rows, columns) = console::Term::stdout().size();
        Some(columns.into())
    }

    /// The format that was asked for, outright or by the file's extension.
    pub fn requested_format(&self) -> Option<OutputFormat> {
        self.format.or_else(|| self.format_by_extension())
    }

    fn format_by_extension(&self) -> Option<OutputFormat> {
        let extension = self.file()?.extension()?.to_str()?;
        let formats = OutputFormat::with_extension(extension);
        formats.into_iter().find(|format| S::ALL.contains(format))
    }

    /// The format to write: the one that was asked for, or else the default.
    pub fn format(&self) -> OutputFormat {
        match self.requested_format() {
            Some(format) => format,
            None if self.terminal_width().is_some() => S::ALL[0],
            None => S::PIPED,
        }
    }

    pub fn is_to_file(&self) -> bool {
        self.file().is_some()
    }

    /// Finds a mistyped path before the work, and not after it.
    pub fn check(&self) -> anyhow::Result<()> {
        let Some(file) = self.file() else {
            return Ok(());
        };
        // The parent of a bare file name is empty.
        if let Some(folder) = file.parent()
            && !folder.as_os_str().is_empty()
            && !folder.is_dir()
        {
            return Err(usage(format!(
                "cannot write {file:?}: there is no folder {folder:?}"
            )));
        }
        if file.is_dir() {
            return Err(usage(format!("cannot write {file:?}: it is a folder")));
        }
        if let Some(extension) = file.extension()
            && self.requested_format().is_none()
        {
            let names: Vec<String> = S::ALL.iter().map(|format| format.name()).collect();
            return Err(usage(format!(
                "the extension {extension:?} names no format of this command; \
                 add --format with one of {}",
                names.join(", ")
            )));
        }
        Ok(())
    }

    /// Lets `fill` write the data to the file or to stdout.
    pub fn write<T>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let Some(path) = self.file() else {
            return write_buffered(io::stdout().lock(), fill);
        };
        self.check()?;
        match write_file(path, fill) {
            Err(error) if error.is::<io::Error>() => {
                Err(error.context(format!("cannot write {}", path.display())))
            }
            other => other,
        }
    }

    pub fn write_table(&self, table: &Table) -> anyhow::Result<()> {
        self.write(|out| Ok(table.write(out, self.terminal_width())?))
    }

    pub fn write_csv<const N: usize>(
        &self,
        titles: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> anyhow::Result<()> {
        self.write(|out| {
            let mut table = csv::Writer::from_writer(out);
            write_row(&mut table, titles)?;
            for row in rows {
                write_row(&mut table, row.iter().map(String::as_str))?;
            }
            Ok(table.flush()?)
        })
    }

    pub fn write_json(&self, value: &impl serde::Serialize) -> anyhow::Result<()> {
        let json = serde_json::to_string_pretty(value).context("cannot write JSON")?;
        self.write(|out| Ok(writeln!(out, "{json}")?))
    }
}

fn write_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let is_device_or_pipe = path.exists() && !path.is_file();
    if is_device_or_pipe {
        return write_buffered(std::fs::File::create(path)?, fill);
    }
    // A link stays a link, and the file that it leads to is replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    replace_file(&target, fill)
}

fn write_buffered<T>(
    out: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let mut out = io::BufWriter::with_capacity(BUFFER_SIZE, out);
    let result = fill(&mut out)?;
    out.flush()?;
    Ok(result)
}
