//! The page on a clustering.

mod dendrogram;
mod map;
mod profile_table;
mod profiles;
mod silhouette;
mod sweep;

use icc_knn::{
    ClusterInspection,
    cluster::{Analysis, Certainty, Criterion, Index, Linkage, Method, Summary},
};

use crate::{
    html::Html,
    opening::paragraph,
    page::{Page, facts, pair, section},
    prototype_table::{self, Limits},
    tables::matrix,
    words::{
        clustering::{certainty, ending, favourite, null_line, sampled_indices, took_part, with_m},
        count, grouped, list, percent, tally,
    },
};

/// The side of the largest table of classes against clusters.
const MOST_IN_AGREEMENT: usize = 40;

/// A page on a clustering: the map shaded by membership, what sets each cluster apart, each
/// index against the count, centre profiles, the silhouette plot and, for a hierarchy, its dendrogram.
///
/// `source` names the data in the title, and may be empty.
pub fn clustering(analysis: &Analysis, source: &str) -> String {
    let (found, view) = (&analysis.summary, ClusterInspection::of(&analysis.model));
    let mut body = map::map(analysis, &view);
    body += profile_table::tables(found);
    body += section(
        "Centres",
        "Each cluster's centre in the file's units. Orange is high for the column and blue is low.",
        prototype_table::centres(&view, Limits::PAGE),
    );
    let charts = [
        profiles::profiles(&view, &found.input.noise_features),
        silhouette::plot(analysis),
    ];
    body += pair(charts.into_iter().flatten());
    body += dendrogram::dendrogram(analysis.model.clustering());
    body += sweep::indices(found);
    body += agreement(found);
    body += facts(settings(found));

    let two_places = |value: f64| format!("{value:.2}");
    let noise = found.noise / (found.noise + found.sizes.iter().sum::<f64>());
    let columns = found.input.features.len() - found.input.noise_features.len();
    let figures = [
        ("clusters", Some(grouped(found.clusters))),
        ("rows", Some(grouped(found.input.rows))),
        ("columns that took part", Some(grouped(columns))),
        ("noise", (noise > 0.0).then(|| percent(noise))),
        (
            "silhouette: 1 is far apart, and 0 not at all",
            found.indices.get(Index::Silhouette).map(two_places),
        ),
        (
            "stability: 1 is the same split each time",
            found.stability.map(two_places),
        ),
        (
            "adjusted Rand: 1 matches the known classes",
            found.indices.get(Index::Ari).map(two_places),
        ),
    ];
    let page = Page {
        kind: "Clustering report",
        source: source.to_owned(),
        headline: headline(found, analysis.model.clustering().method()),
        detail: detail(found),
        figures: figures
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect(),
        cautions: found.findings.iter().map(ToString::to_string).collect(),
        body,
    };
    page.finish()
}

pub(crate) fn method_title(method: Method) -> String {
    let title = match method {
        Method::Fcm => "fuzzy c-means",
        Method::KMeans => "k-means",
        Method::Fkcn => "a fuzzy Kohonen network",
        Method::Gk => "Gustafson-Kessel",
        Method::Gg => "Gath-Geva",
        Method::Pcm => "possibilistic c-means",
        Method::Nc => "noise clustering",
        Method::Gnc => "generalised noise clustering",
        Method::Fgnc => "fast generalised noise clustering",
        Method::MFcm => "M-FCM",
        Method::JwFcm => "JW-FCM",
        Method::Dpc => "density peaks",
        Method::Agglomerative(Linkage::Ward) => "Ward's method",
        Method::Agglomerative(linkage) => {
            return format!("agglomerative clustering ({} linkage)", linkage.name());
        }
        Method::Divisive => "divisive clustering",
    };
    title.to_owned()
}

fn headline(found: &Summary, method: Method) -> String {
    let (rows, clusters) = (
        count(found.input.rows, "row"),
        count(found.clusters, "cluster"),
    );
    let method = method_title(method);
    if found.certainty == Certainty::NoEvidence {
        format!("There is no evidence of clusters in these {rows}.")
    } else if found.collapsed {
        format!("No clusters were found in these {rows}: {method} collapsed.")
    } else if found.sweep.len() > 1 && found.certainty == Certainty::Unclear {
        format!("The {rows} were divided into {clusters} by {method}, but that count is not sure.")
    } else if found.sweep.len() > 1 {
        format!("The {rows} fall best into {clusters}, by {method}.")
    } else {
        format!("The {rows} were divided into {clusters} by {method}.")
    }
}

fn detail(found: &Summary) -> String {
    let mut sentences = vec![certainty(found)];
    if let ([first, .., last], Criterion::Index(index)) = (found.sweep.as_slice(), found.index) {
        let (index, chosen) = (index.title(), found.clusters);
        let runner_up = found.runner_up.map(|count| format!(", ahead of {count}"));
        sentences.push(format!(
            "{index} chose {chosen} among {} to {}{}.",
            first.clusters,
            last.clusters,
            runner_up.unwrap_or_default()
        ));
        let rival = favourite(found, Index::Silhouette).filter(|&rival| rival != chosen);
        sentences.extend(rival.map(|rival| format!("The silhouette would choose {rival}.")));
    }
    if let Some(silhouette) = found.indices.get(Index::Silhouette) {
        // Kaufman and Rousseeuw's bands.
        let verdict = match silhouette {
            0.7.. => "well apart",
            0.5.. => "fairly well apart",
            0.25.. => "only weakly apart",
            _ => "hardly apart",
        };
        sentences.push(format!(
            "By their mean silhouette, the clusters are {verdict}."
        ));
    }
    if let Some(accuracy) = found.indices.get(Index::Accuracy) {
        sentences.push(format!(
            "They match the known classes on {} of rows.",
            percent(accuracy)
        ));
    }
    let (noise, in_quotes) = (&found.input.noise_features, |name| format!("“{name}”"));
    if !noise.is_empty() {
        sentences.push(format!(
            "The clustering left out {} as unrelated noise that hid the clusters",
            list(noise.iter().map(in_quotes))
        ));
    }
    let mut described = Vec::from_iter(found.profiles.iter().take(1).flat_map(|it| &it.columns));
    described.retain(|it| !took_part(found, it) && !noise.contains(&it.column));
    described.sort_by_key(|it| it.position);
    if !described.is_empty() {
        sentences.push(format!(
            "The clusters are also described by {}, which took no part in finding them",
            list(described.iter().map(|it| in_quotes(&it.column)))
        ));
    }
    paragraph(sentences)
}

fn cluster_names(clusters: usize) -> Vec<String> {
    (1..=clusters).map(|number| number.to_string()).collect()
}

fn agreement(found: &Summary) -> Option<Html> {
    let truth = found.truth.as_ref()?;
    if truth.classes.len().max(found.clusters) > MOST_IN_AGREEMENT {
        return None;
    }
    let mut names = cluster_names(found.clusters);
    names.extend((found.noise > 0.0).then(|| "noise".to_owned()));
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let rows = truth.classes.iter().enumerate().map(|(class, name)| {
        let counts = truth.counts[class].iter().chain([&truth.noise[class]]);
        (name.as_str(), counts.copied().take(names.len()).collect())
    });
    Some(section(
        "Against the known classes",
        "The rows of each class in each cluster. The classes took no part in the clustering.",
        matrix(["class", "cluster"], &names, rows, |_, _| true),
    ))
}

fn settings(found: &Summary) -> [(&'static str, String); 8] {
    let input = &found.input;
    let mut rows = count(input.rows, "row");
    if input.skipped_rows > 0 {
        rows += &format!(
            "; {} more were blank or had weight 0",
            grouped(input.skipped_rows)
        );
    }
    let filled = tally(&input.features, input.filled_cells.iter().copied());
    let method = format!(
        "{}, scaling {}{}",
        found.method,
        input.scale,
        with_m(found.m)
    );
    let sample = found.sampled_rows.map(sampled_indices);
    let null_test = (found.null_test.as_ref()).map(|test| null_line(test, "uniform set"));
    [
        ("Rows", rows),
        ("Features", list(&input.features)),
        (
            "Left out of the distance as noise",
            list(&input.noise_features),
        ),
        ("Measured by logarithms", list(&input.log_features)),
        ("Blank cells", filled),
        ("Method", method + &ending(found, "; ")),
        ("Sample", sample.unwrap_or_default()),
        ("Null test", null_test.unwrap_or_default()),
    ]
}
