//! ICC-KNN against random prototypes and plain clusterers (Franco, Vidal and Cruz 2002).

use std::fs;

use anyhow::{Result, ensure};
use icc_kernels::random_stream;
use icc_knn::{
    DataOptions, Dataset, Evaluation, Evaluator, Method, Pca, Preset, Trainer,
    encoding::pca::principal_axes, table::FrontEnd,
};
use image::GrayImage;

use super::{
    data::{Folder, Labelled},
    generators,
    table::{Table, mean},
};

const SAMPLES: u64 = 10;
const CLUSTERERS: [Method; 4] = [Method::Fcm, Method::Fkcn, Method::Gg, Method::Gk];
const COLUMNS: [&str; 2] = ["Crisp hits, %", "Fuzzy hits, %"];
const BITMAP_SIDE: u32 = 16;

fn is_held_out(row: usize) -> bool {
    row % 5 == 4
}

fn paper(seed: u64) -> Trainer {
    Trainer::new().preset(Preset::Paper).seed(seed)
}

fn judge(trainer: Trainer, clusterer: Option<Method>, data: &Dataset) -> Result<Evaluation> {
    let evaluator = Evaluator::new(trainer)
        .clusterer(clusterer)
        .baselines(clusterer.is_none());
    Ok(evaluator.evaluate_split(data, is_held_out)?)
}

fn percent(runs: &[Evaluation], share: impl Fn(&Evaluation) -> Option<f64>) -> Option<f64> {
    Some(100.0 * mean(runs.iter().map(share))?)
}

fn hits(runs: &[Evaluation]) -> [Option<f64>; 2] {
    [
        percent(runs, |run| Some(run.scores.accuracy)),
        percent(runs, |run| run.fuzzy_hits),
    ]
}

fn random_hits(runs: &[Evaluation]) -> Option<f64> {
    percent(runs, |run| run.baselines.random_prototypes)
}

pub fn four_classes() -> Result<Table> {
    let runs = |clusterer| -> Result<Vec<Evaluation>> {
        let run = |seed| {
            judge(
                paper(seed),
                clusterer,
                &generators::four_classes(seed).dataset()?,
            )
        };
        (0..SAMPLES).map(run).collect()
    };
    let mut table = Table::new("Concave and elliptic classes", "Classifier", COLUMNS);
    let icc_knn = runs(None)?;
    table.add("ICC-KNN", "94.75 95.75", hits(&icc_knn), 1);
    table.add("Random prototypes", "79 83", [random_hits(&icc_knn)], 1);
    for (method, published) in CLUSTERERS
        .into_iter()
        .zip(["66 70.75", "66 70.75", "69 69", "84 89.5"])
    {
        table.add(
            method.name().to_uppercase(),
            published,
            hits(&runs(Some(method))?),
            1,
        );
    }
    Ok(table)
}

/// The paper's digits are not available, so the Semeion digits stand in for them.
pub fn digits(folder: &Folder) -> Result<Option<Table>> {
    let Some(bitmaps) = folder.load("semeion")? else {
        return Ok(None);
    };
    let data = through_the_front_end(&bitmaps)?;
    let trainer = paper(0).clusters(2..=30).restarts(2);
    let reduced = principal_components(&Labelled::of(&data)?, 19)?.dataset()?;
    let mut table = Table::new("Handwritten digits", "Classifier", COLUMNS);
    for (inputs, data, published, of_random) in [
        ("122 features", &data, "87.8 94.53", "72.4"),
        ("19 components", &reduced, "86.7", "75.22"),
    ] {
        let run = [judge(trainer.clone(), None, data)?];
        table.add(format!("ICC-KNN, {inputs}"), published, hits(&run), 1);
        table.add(
            format!("Random prototypes, {inputs}"),
            of_random,
            [random_hits(&run)],
            1,
        );
    }
    for (method, published) in CLUSTERERS.into_iter().zip(["57", "55", "51", "49"]) {
        let label = format!("{}, 19 components", method.name().to_uppercase());
        table.add(
            label,
            published,
            hits(&[judge(paper(0), Some(method), &reduced)?]),
            1,
        );
    }
    Ok(Some(table))
}

/// Every row on the training rows' leading axes, so that the clusterers see them too.
fn principal_components(data: &Labelled, count: usize) -> Result<Labelled> {
    let training = Vec::from_iter((0..data.points.rows()).filter(|&row| !is_held_out(row)));
    let (training, size) = (data.points.select(&training), Pca::Components(count));
    let axes = principal_axes(training.block(), size, &mut random_stream(0, 0))?;
    Ok(Labelled {
        points: data.points.block().mapped(axes.block()),
        classes: data.classes.clone(),
    })
}

/// Writes the bitmaps as images and reads them back, thinned, as octagon profiles.
fn through_the_front_end(bitmaps: &Labelled) -> Result<Dataset> {
    let pixels = bitmaps.points.columns();
    ensure!(
        pixels == BITMAP_SIDE.pow(2) as usize,
        "semeion.csv has {pixels} pixels, not 16 × 16"
    );
    let scans = tempfile::tempdir()?;
    for (row, (ink, class)) in bitmaps.points.iter().zip(&bitmaps.classes).enumerate() {
        // A margin shows the reader which shade is the paper.
        let mut image = GrayImage::new(2 * BITMAP_SIDE, 2 * BITMAP_SIDE);
        for (at, &ink) in (0..).zip(ink) {
            let [x, y] = [at % BITMAP_SIDE, at / BITMAP_SIDE].map(|it| it + BITMAP_SIDE / 2);
            image[(x, y)].0 = [(255.0 * ink) as u8];
        }
        let folder = scans.path().join(class.to_string());
        fs::create_dir_all(&folder)?;
        image.save(folder.join(format!("{row:05}.png")))?;
    }
    let mut options = DataOptions::default();
    options.read.front_end = Some(FrontEnd::Octagon);
    Ok(Dataset::open(scans.path(), &options)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_paper_preset_learns_the_four_classes_and_clusterers_do_not() {
        let table = four_classes().unwrap();
        assert!(table.measured("ICC-KNN")[0] >= 94.0);
        table.assert_near("Random prototypes", 0, &[82.5], 0.06);
        for (label, expected) in [("FCM", 63.9), ("GG", 74.9), ("GK", 80.3)] {
            table.assert_near(label, 0, &[expected], 0.06);
        }
    }

    #[test]
    fn the_paper_preset_on_iris() {
        let iris = Folder::fixture("iris").unwrap();
        let training: Vec<usize> = (0..150).filter(|&row| !is_held_out(row)).collect();
        let training = Labelled {
            points: iris.points.select(&training),
            classes: training.iter().map(|&row| iris.classes[row]).collect(),
        };
        let trainer = paper(0).clusters(2..=4).restarts(30);
        let summary = trainer.train(&training.dataset().unwrap()).unwrap().summary;
        let counts: Vec<usize> = summary
            .per_class
            .iter()
            .map(|class| class.prototypes)
            .collect();
        assert_eq!((counts, summary.k, summary.m), (vec![4, 4, 4], 3, 1.1));
        let tested = judge(trainer, None, &iris.dataset().unwrap()).unwrap();
        assert_eq!(tested.scores.accuracy, 1.0);
    }
}
