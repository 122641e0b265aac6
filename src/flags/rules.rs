//! The flags that say how to compare, and which source to use.

use clap::builder::NonEmptyStringValueParser;
use clreplay_engine::{
    ArgName, ConfigChoice, RuleOptions, SourceRule, Tolerance, ToleranceMode, TypeSpec, WarningName,
    parse_non_negative, parse_share,
};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
pub struct RuleFlags {
    /// With `auto`, pass what the captured kernel's own rounding explains (needs clang); `exact` turns that off
    #[arg(long, value_name = "auto|exact")]
    tolerance: Option<ToleranceMode>,
    /// For `auto`: the error to assume of native_* and half_* functions and fast math [default: 4096, for half_* 8192]
    #[arg(long, value_name = "N")]
    native_ulp: Option<u32>,
    /// Let finite floats differ by this share of their argument's largest expected magnitude
    #[arg(long, value_name = "X", value_parser = parse_share, allow_negative_numbers = true)]
    peak_tol: Option<f64>,
    /// Let finite floats differ by this many units in the last place
    #[arg(long, value_name = "N")]
    ulp: Option<u64>,
    /// Let finite floats differ by atol + rtol * |expected|
    #[arg(long, value_name = "X", value_parser = parse_non_negative, allow_negative_numbers = true)]
    rtol: Option<f64>,
    /// See --rtol
    #[arg(long, value_name = "X", value_parser = parse_non_negative, allow_negative_numbers = true)]
    atol: Option<f64>,
    /// Let integers differ by this much
    #[arg(long, value_name = "N")]
    int_tol: Option<u64>,
    /// Let this share of an argument's numbers lie outside the tolerance: 0.001, or 0.1%
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    outliers: Option<f64>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl RuleFlags {
    pub fn options(self, source: SourceRule) -> RuleOptions {
        let Self { ulp, rtol, atol, int_tol, outliers, .. } = self;
        RuleOptions {
            tolerance: Tolerance { ulp, rtol, atol, int: int_tol, outliers },
            mode: self.tolerance,
            peak_tolerance: self.peak_tol,
            native_ulp: self.native_ulp,
            ..self.scope.options(source)
        }
    }
}

// The rules that are no tolerance.
#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
pub struct ScopeFlags {
    #[command(flatten)]
    types: TypeFlags,
    /// Do not compare this argument or program-scope variable, or with `printf`, what the kernel prints
    #[arg(long, value_name = "[KERNEL:]ARG")]
    ignore: Vec<ArgName>,
    /// Compare this argument's elements in any order; with several, as keys,values, they keep their pairing
    #[arg(long, value_name = "[KERNEL:]ARG[,ARG...]")]
    unordered: Vec<ArgName>,
    /// Acknowledge the warning of this name, such as no_change, so that --strict passes it
    #[arg(long, value_name = "WARNING", value_delimiter = ',')]
    allow: Vec<WarningName>,
    #[command(flatten)]
    config: ConfigFlags,
}

impl ScopeFlags {
    pub fn options(self, source: SourceRule) -> RuleOptions {
        let Self { types, ignore, unordered, allow, config } = self;
        RuleOptions { ignore, unordered, allow, source, ..types.options(config) }
    }
}

#[derive(clap::Args)]
pub struct TypeFlags {
    /// Take an argument as this type, with a shape if wanted: dst=float[120][161]
    #[arg(long = "type", value_name = "[KERNEL:]ARG=TYPE", value_parser = parse_typed_arg)]
    given: Vec<(ArgName, TypeSpec)>,
}

impl TypeFlags {
    /// The options for a command that compares nothing.
    pub fn options(self, config: ConfigFlags) -> RuleOptions {
        RuleOptions { types: self.given, config: config.choice(), ..RuleOptions::default() }
    }
}

fn parse_typed_arg(text: &str) -> Result<(ArgName, TypeSpec), String> {
    let (name, ty) = text.split_once('=').ok_or("write ARG=TYPE, such as dst=float")?;
    Ok((name.trim().parse()?, ty.parse()?))
}

#[derive(clap::Args)]
pub struct ConfigFlags {
    /// Use this file, and not the nearest clreplay.toml above each capture
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no clreplay.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl ConfigFlags {
    pub fn choice(self) -> ConfigChoice {
        if self.no_config {
            return ConfigChoice::None;
        }
        self.config.map_or(ConfigChoice::Nearest, ConfigChoice::File)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub struct SourceFlags {
    /// Use this OpenCL C or SPIR-V file in place of the captured program; several are joined in order
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Look for headers in this folder
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro, in place of any captured definition
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Add these build options
    #[arg(long, alias = "build-options", value_name = "OPTIONS", allow_hyphen_values = true)]
    options: Option<String>,
    /// Take away this build option, such as -cl-fast-relaxed-math or -DNAME
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    without: Vec<String>,
}

impl SourceFlags {
    pub fn rule(self) -> SourceRule {
        let Self { source, include, define, options, without } = self;
        SourceRule { files: source, include, define, options, without, ..SourceRule::default() }
    }
}

#[derive(clap::Args)]
pub struct ValueFlags {
    /// Give a value to a by-value argument that the kernel has gained since its capture
    #[arg(long = "arg", value_name = "[KERNEL:]NAME=VALUE", value_parser = parse_value, help_heading = "Source")]
    pub values: Vec<(ArgName, String)>,
}

fn parse_value(text: &str) -> Result<(ArgName, String), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as gain=2")?;
    Ok((name.trim().parse()?, value.into()))
}
