//! The element names that tree building and extraction tell apart, with their traits in the HTML
//! standard.

/// A set of the flags below.
type Traits = u16;

const NONE: Traits = 0;
/// Has no content and no end tag.
const VOID: Traits = 1;
/// The standard's "special" category, which a stray end tag cannot cross.
const SPECIAL: Traits = 1 << 1;
/// Its start tag ends an open paragraph.
const CLOSES_P: Traits = 1 << 2;
/// Is reopened if the end of a block closes it early.
const FORMATTING: Traits = 1 << 3;
/// Hides the elements outside it from end tags inside it.
const SCOPE: Traits = 1 << 4;
/// Formatting left open outside it is not reopened inside it.
const MARKER: Traits = 1 << 5;
/// May stand in `head`, so it does not start the body.
const HEAD: Traits = 1 << 6;
/// Holds text in which entities mean nothing.
const RAW: Traits = 1 << 7;
/// Its start tag ends any open SVG or MathML.
const LEAVES_SVG: Traits = 1 << 8;
/// Means something only inside a table.
const TABLE_PART: Traits = 1 << 9;

const BLOCK: Traits = SPECIAL | CLOSES_P;
const CELL: Traits = SPECIAL | SCOPE | MARKER | TABLE_PART;

/// Defines [`Tag`] from rows of the form `traits => Variant "name" Variant "name" …;`.
macro_rules! tags {
    ($($traits:expr => $($variant:ident $name:literal)+;)+) => {
        /// An element's name, or the kind of a node that is not an element.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Tag {
            $($($variant,)+)+
            /// An element with any other name.
            Other,
            Text,
            Comment,
        }

        impl Tag {
            pub(super) const COUNT: usize = Self::Comment as usize + 1;

            pub(super) const ALL: &[Self] = &[$($(Self::$variant,)+)+];
            pub(super) const NAMES: &[&str] = &[$($($name,)+)+];

            /// The name in lower case, if the table has it.
            pub(super) fn name(self) -> Option<&'static str> {
                Self::NAMES.get(self as usize).copied()
            }

            /// Whether the tag has any of the `wanted` traits.
            fn has(self, wanted: Traits) -> bool {
                static TRAITS: [Traits; Tag::COUNT] = {
                    let mut traits = [NONE; Tag::COUNT];
                    $($(traits[Tag::$variant as usize] = $traits;)+)+
                    traits
                };
                TRAITS[self as usize] & wanted != 0
            }
        }
    };
}

tags! {
    NONE =>
        Abbr "abbr" Audio "audio" Data "data" Del "del" Ins "ins" Time "time" Video "video"
        Option "option" Optgroup "optgroup" Rp "rp" Rt "rt" Svg "svg" Math "math"
        ForeignObject "foreignobject" Desc "desc" Mi "mi" Mo "mo" Mn "mn" Ms "ms" Mtext "mtext";
    LEAVES_SVG => Span "span" Sub "sub" Sup "sup" Var "var" Ruby "ruby";

    FORMATTING => A "a" Font "font";
    FORMATTING | LEAVES_SVG =>
        B "b" Big "big" Code "code" Em "em" I "i" Nobr "nobr" S "s" Small "small" Strike "strike"
        Strong "strong" Tt "tt" U "u";

    BLOCK =>
        Address "address" Article "article" Aside "aside" Details "details" Dialog "dialog"
        Dir "dir" Fieldset "fieldset" Figcaption "figcaption" Figure "figure" Footer "footer"
        Form "form" Header "header" Hgroup "hgroup" Main "main" Nav "nav" Search "search"
        Section "section" Summary "summary";
    BLOCK | LEAVES_SVG =>
        Blockquote "blockquote" Center "center" Dd "dd" Div "div" Dl "dl" Dt "dt" Li "li"
        H1 "h1" H2 "h2" H3 "h3" H4 "h4" H5 "h5" H6 "h6"
        Listing "listing" Menu "menu" Ol "ol" P "p" Pre "pre" Ul "ul";
    BLOCK | LEAVES_SVG | VOID => Hr "hr";
    BLOCK | RAW => Xmp "xmp" Plaintext "plaintext";

    SPECIAL => Button "button" Textarea "textarea" Frameset "frameset";
    SPECIAL | LEAVES_SVG => Head "head" Body "body";
    SPECIAL | SCOPE => Html "html" Select "select";
    SPECIAL | SCOPE | MARKER => Applet "applet" Marquee "marquee" Object "object";
    SPECIAL | VOID =>
        Area "area" Input "input" Keygen "keygen" Wbr "wbr" Param "param" Source "source"
        Track "track" Frame "frame";
    SPECIAL | VOID | LEAVES_SVG => Br "br" Embed "embed" Img "img";
    SPECIAL | VOID | HEAD => Base "base" Basefont "basefont" Bgsound "bgsound" Link "link";
    SPECIAL | VOID | HEAD | LEAVES_SVG => Meta "meta";
    SPECIAL | HEAD => Title "title" Noscript "noscript" Template "template";
    SPECIAL | HEAD | RAW => Script "script" Style "style" Noframes "noframes";
    SPECIAL | RAW => Iframe "iframe" Noembed "noembed";

    SPECIAL | SCOPE | LEAVES_SVG => Table "table";
    SPECIAL | TABLE_PART => Colgroup "colgroup" Tbody "tbody" Tfoot "tfoot" Thead "thead" Tr "tr";
    SPECIAL | TABLE_PART | VOID => Col "col";
    CELL => Caption "caption" Td "td" Th "th";
}

impl Tag {
    pub(super) fn is_void(self) -> bool {
        self.has(VOID)
    }

    pub(super) fn is_special(self) -> bool {
        self.has(SPECIAL)
    }

    pub(super) fn closes_p(self) -> bool {
        self.has(CLOSES_P)
    }

    pub(super) fn is_formatting(self) -> bool {
        self.has(FORMATTING)
    }

    pub(super) fn is_scope(self) -> bool {
        self.has(SCOPE)
    }

    pub(super) fn is_marker(self) -> bool {
        self.has(MARKER)
    }

    pub(super) fn belongs_in_head(self) -> bool {
        self.has(HEAD)
    }

    pub(super) fn is_raw(self) -> bool {
        self.has(RAW)
    }

    /// Whether the tokenizer gives all its content as one text, up to its end tag.
    pub(super) fn holds_only_text(self) -> bool {
        self.is_raw() || matches!(self, Self::Title | Self::Textarea | Self::Noscript)
    }

    pub(super) fn leaves_svg(self) -> bool {
        self.has(LEAVES_SVG)
    }

    pub(super) fn is_table_part(self) -> bool {
        self.has(TABLE_PART)
    }

    pub(crate) fn is_heading(self) -> bool {
        matches!(
            self,
            Self::H1 | Self::H2 | Self::H3 | Self::H4 | Self::H5 | Self::H6
        )
    }

    /// Whether a reader sees a break at this element's edges.
    pub(crate) fn breaks_text(self) -> bool {
        self.has(CLOSES_P | TABLE_PART) || self == Self::Br
    }

    /// Whether this is one of the elements that carry `href` and `rel`.
    pub(crate) fn is_hyperlink(self) -> bool {
        matches!(self, Self::A | Self::Area | Self::Link)
    }

    /// Whether this is a link, a frame, or an element that describes the document.
    pub(super) fn is_landmark(self) -> bool {
        self.is_hyperlink()
            || matches!(
                self,
                Self::Base | Self::Meta | Self::Script | Self::Title | Self::Frame | Self::Iframe
            )
    }
}
