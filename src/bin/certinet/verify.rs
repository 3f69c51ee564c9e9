//! `certinet verify`

use crate::failure::{Failure, Result};
use crate::flags::{Running, Targets, With, fresh_seed};
use crate::output::{Output, Page};
use crate::{describe, destination};
use certinet::audit::{Check, Figures, Verification, Verifier};
use certinet::{Model, ModelError, ModelView};
use clap::Args;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  certinet verify model.safetensors data.csv
  certinet verify model.safetensors data.csv --retrain
  certinet verify model.safetensors data.csv --export device.safetensors

The model knows its columns, target and groups. Exit status 1 means that the certificate does not
stand.";

/// Recompute a model's certificate from its data, trusting neither
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("seed", fresh_seed))]
pub struct Verify {
    /// The model file
    model: PathBuf,
    /// The data that the model was trained on, or the new rows that `certify` was given
    data: PathBuf,
    /// Train a learnt prior again from its own rows, and compare
    #[arg(long)]
    retrain: bool,
    /// Also confirm that this file, from `certinet export`, is the model
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Draws a row for testing a PAC-Bayes error; more detect smaller edits [default: as certified, or more]
    #[arg(long, value_name = "T", hide_short_help = true)]
    draws: Option<u32>,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    running: Running,
}

impl Verify {
    pub fn run(self, output: &mut Output) -> Result {
        let (compute, seed) = (self.running.compute()?, self.running.seed);
        let mut inputs = self.targets.files(&self.data);
        inputs.push(self.model.clone());
        inputs.extend(self.export.clone());
        destination::check_standard_output(&inputs)?;

        let start = Instant::now();
        let model = Self::load(&self.model, output)?;
        let export = self.export.as_ref().map(|path| Self::load(path, output)).transpose()?;
        let view = model.view();
        let in_file = |error| Failure::input(format!("{}: {error}", self.model.display()));
        let reader = Verifier::reader(&model).map_err(in_file)?.compute(&compute);
        let data = match view.certificate().is_some_and(|claim| claim.is_from_new_rows()) {
            true => self.targets.read_new(reader, &self.data)?,
            false => self.targets.apply(reader).read(&self.data)?,
        };
        let load = start.elapsed().as_secs_f64();

        let verifier = Verifier::new(seed).compute(&compute).retrain(self.retrain);
        let mut found = verifier.with(self.draws, Verifier::draws).verify(&model, &data)?;
        export.iter().for_each(|export| found.check_export(&model, export));
        let seconds = start.elapsed().as_secs_f64() - load;

        output.warn(found.typed_warnings.iter().cloned());
        let mut object = to_json(&view, &found);
        object["seed"] = seed.into();
        object["seconds"] = json!({ "load": load, "verify": seconds });
        let printed = output.finish(&page(&view, &found, seed), object);
        // A reader that has had enough must not turn a failure into a success.
        let failure = found.failures().next().map(|check| refusal(&check.finding));
        failure.map_or(printed, Err)
    }

    /// A model that was edited fails verification. A file that is no model is bad input.
    fn load(path: &Path, output: &Output) -> Result<Model> {
        let error = match Model::load(path) {
            Ok(model) => return Ok(model),
            Err(error) => error,
        };
        if !matches!(error.model_error(), Some(ModelError::Checksum | ModelError::Malformed)) {
            return Err(error.into());
        }
        let cause = error.to_string();
        let check = json!({ "topic": "file", "passed": false, "finding": cause });
        let _ = output.finish(&Page::default(), json!({ "stands": false, "checks": [check] }));
        Err(refusal(&cause))
    }
}

fn refusal(cause: &str) -> Failure {
    Failure::check(format!("the certificate does not stand: {cause}"))
}

fn page(model: &ModelView, found: &Verification, seed: u64) -> Page {
    let mut page = Page::default();
    describe::claims(page.heading("Claimed"), model);
    let line = |check: &Check| {
        let mark = if check.passed { "ok" } else { "FAILED" };
        (format!("{mark:6}  {}", check.topic), check.finding.clone())
    };
    page.heading(&format!("Checks (seed {seed})")).pairs(found.checks.iter().map(line));
    for (stored, own) in model.certificates().zip(&found.figures) {
        let class = own.class.map(|class| format!(" of class {}", describe::label(model, class)));
        page.heading(&format!("Figures{}", class.unwrap_or_default()));
        let row = |stored: &str, own: &str| format!("{stored:>10}  {own:>10}");
        let both = |show: fn(f64) -> String, stored, own| row(&show(stored), &show(own));
        let units = if stored.is_grouped() { "groups" } else { "rows" };
        let error = if stored.coverage().is_some() { "misses" } else { "error" };
        let mut lines = vec![
            ("", row("stored", "found now")),
            (units, row(&stored.rows().to_string(), &own.rows.to_string())),
        ];
        let kl = stored.kl().zip(own.kl);
        lines.extend(kl.map(|(stored, own)| ("KL", both(|kl| format!("{kl:.3}"), stored, own))));
        lines.push((error, both(describe::percent, stored.empirical_error(), own.empirical_error)));
        lines.push(("bound", both(describe::bound, stored.bound(), own.bound)));
        page.pairs(lines).line(&match own.smallest_detectable_edit {
            0.0 => format!("smallest detectable edit: any to the {error} or the bound"),
            edit => format!(
                "smallest detectable edit: the bound lowered by {:.3} points, with all else made \
                 to agree",
                (edit * 1e5).ceil() / 1e3
            ),
        });
    }
    if found.stands() {
        let heading = page.heading("Not checked");
        found.unchecked.iter().fold(heading, |page, assumption| page.line(assumption));
    }
    page.heading(match (found.stands(), found.trusts_prior) {
        (false, _) => "The certificate does not stand.",
        (true, false) => "The certificate stands.",
        (true, true) => {
            "The certificate stands, if training was as recorded: --retrain checks that."
        }
    });
    page
}

fn to_json(model: &ModelView, found: &Verification) -> Value {
    let check = |check: &Check| json!({ "topic": check.topic.name(), "passed": check.passed, "finding": check.finding });
    let figures = |own: &Figures| {
        json!({
            "class": own.class.map(|class| describe::label(model, class)),
            "rows": own.rows,
            "kl": own.kl,
            "empirical_error": own.empirical_error,
            "bound": own.bound,
            "smallest_detectable_edit": own.smallest_detectable_edit,
        })
    };
    json!({
        "stands": found.stands(),
        "trusts_prior": found.trusts_prior,
        "certificate": describe::certificate_json(model),
        "checks": found.checks.iter().map(check).collect::<Value>(),
        "figures": found.figures.iter().map(figures).collect::<Value>(),
        "unchecked": found.unchecked,
    })
}
