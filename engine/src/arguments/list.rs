//! Which value belongs to which parameter.

use crate::basics::error::{Error, Result};
use clreplay_format::{Arg, Launch, Param};

/// The value for each parameter, in order. `given` names each by its name or index.
pub(crate) fn values_in_order<'a>(given: &'a [(String, String)], params: &[Param]) -> Result<Vec<&'a str>> {
    let mut values = vec![None; params.len()];
    for (name, value) in given {
        let is_named = |&index: &usize| name.parse() == Ok(index) || params[index].name.as_ref() == Some(name);
        let Some(index) = (0..params.len()).find(is_named) else {
            return Err(no_such_argument(name, params));
        };
        if values[index].is_some() {
            return Err(given_twice(name, params));
        }
        values[index] = Some(value.as_str());
    }

    if let Some(lacking) = values.iter().position(Option::is_none) {
        return Err(wrong_list(format!("no --arg for `{}`", declaration(lacking, &params[lacking])), params));
    }
    Ok(values.into_iter().flatten().collect())
}

/// The error for a name that none of the parameters has.
pub(crate) fn no_such_argument(name: &str, params: &[Param]) -> Error {
    wrong_list(format!("there is no argument `{name}`"), params)
}

pub(super) fn given_twice(name: &str, params: &[Param]) -> Error {
    wrong_list(format!("the argument `{name}` is given twice"), params)
}

pub(super) fn wrong_list(cause: String, params: &[Param]) -> Error {
    let declarations: Vec<_> = params.iter().enumerate().map(|(index, param)| declaration(index, param)).collect();
    Error::ArgumentList { cause, signature: declarations.join(", ") }
}

/// The parameters that a launch's arguments were set for.
pub(crate) fn params_of_launch(launch: &Launch) -> Vec<Param> {
    let param =
        |arg: &Arg| Param { name: arg.name.clone(), type_name: arg.type_name.clone(), kind: arg.binding.kind() };
    launch.args.iter().map(param).collect()
}

fn declaration(index: usize, param: &Param) -> String {
    let name = param.name.clone().unwrap_or(index.to_string());
    format!("{} {name}", param.type_name.as_deref().unwrap_or("?"))
}
