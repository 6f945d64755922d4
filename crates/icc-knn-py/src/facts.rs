//! The small facts behind the fitted attributes, which `inspect` would bury in coordinates.

use icc_knn::Saved;

pub fn facts(saved: &Saved) -> serde_json::Value {
    match saved {
        Saved::Classifier(model) => {
            let classifier = model.classifier();
            serde_json::json!({
                "preset": model.preset(),
                "k": classifier.k(),
                "m": classifier.m(),
                "held_out_accuracy": model.held_out_accuracy(),
                "held_out_rmse": model.held_out_rmse(),
                "prototype_amounts": Vec::from_iter((0..model.shares().len()).map_while(|at| model.typical_amount(at))),
                "positive": model.positive_class(),
                "directions": Vec::from_iter(model.directions()),
                "importance": model.importance(),
                "prototype_classes": classifier.classes(),
                "prototype_shares": model.shares(),
            })
        }
        Saved::Clustering(model) => {
            let fit = model.clustering();
            let linkage = match fit.method() {
                icc_knn::Method::Agglomerative(linkage) => Some(linkage.name()),
                _ => None,
            };
            let merges = fit.merges().into_iter().flatten();
            let merges = merges.map(|it| (it.left, it.right, it.height, it.size));
            serde_json::json!({
                "method": fit.method().name(),
                "linkage": linkage,
                "scale": model.encoding().scaling().to_string(),
                "unit": model.encoding().unit(),
                "m": fit.m(),
                "iterations": fit.iterations(),
                "converged": fit.converged(),
                "objective": model.objective(),
                "covariances": fit.covariances(),
                "column_weights": fit.column_weights(),
                "merges": Vec::from_iter(merges),
            })
        }
    }
}
