//! A recipe's numbers by name.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use icc_knn::DenseRecipe;
use serde_json::Value;

pub type Numbers = BTreeMap<String, f64>;

/// Calls `visit` on each number of a recipe, and returns the recipe as that leaves it.
pub fn changed(recipe: DenseRecipe, mut visit: impl FnMut(&str, &mut f64)) -> Result<DenseRecipe> {
    fn walk(fields: &mut Value, visit: &mut dyn FnMut(&str, &mut f64)) {
        for (name, value) in fields.as_object_mut().into_iter().flatten() {
            match value.as_f64() {
                Some(mut number) => {
                    visit(name, &mut number);
                    *value = number.into();
                }
                None => walk(value, visit),
            }
        }
    }
    let mut fields = serde_json::to_value(recipe)?;
    walk(&mut fields, &mut visit);
    Ok(serde_json::from_value(fields)?)
}

pub fn of(recipe: DenseRecipe) -> Result<Numbers> {
    let mut numbers = Numbers::new();
    changed(recipe, |name, number| {
        _ = numbers.insert(name.into(), *number)
    })?;
    Ok(numbers)
}

/// Applies `name=value` to all recipes, or `place.name=value` to one.
pub fn set(recipes: &mut [DenseRecipe], setting: &str) -> Result<()> {
    let (name, value) = setting
        .split_once('=')
        .context("write a setting as NAME=VALUE")?;
    let value: f64 = value
        .parse()
        .with_context(|| format!("{value:?} is no number"))?;
    let (place, name) = name.split_once('.').unwrap_or(("", name));
    for (at, recipe) in recipes.iter_mut().enumerate() {
        if !of(*recipe)?.contains_key(name) {
            bail!("a recipe has no number called {name:?}");
        }
        if place.is_empty() || place == at.to_string() {
            *recipe = changed(*recipe, |own, number| {
                *number = if own == name { value } else { *number }
            })?;
        }
    }
    Ok(())
}

/// The lines of `learn/recipe/table.rs`, to two digits.
pub fn table(recipes: &[DenseRecipe]) -> Result<String> {
    let all: Vec<_> = recipes.iter().copied().map(of).collect::<Result<_>>()?;
    let line = |name: &String| {
        let rounded = all.iter().map(|own| format!("{:.1e}", own[name]).parse());
        Ok(format!(
            "{name}: {:?}[at],\n",
            rounded.collect::<Result<Vec<f64>, _>>()?
        ))
    };
    all[0]
        .keys()
        .filter(|name| all[0][*name] > 0.0)
        .map(line)
        .collect()
}

#[test]
fn a_setting_changes_one_number_of_one_recipe() {
    let mut recipes = icc_knn::Design::usual(false).recipes;
    let before = recipes.clone();
    set(&mut recipes, "1.dropout=0.125").unwrap();
    assert_eq!(recipes[1].descent.dropout, 0.125);
    recipes[1].descent.dropout = before[1].descent.dropout;
    assert_eq!(recipes, before);
    assert!(set(&mut recipes, "drop_out=1").is_err());
}
