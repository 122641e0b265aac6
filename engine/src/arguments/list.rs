//! Which value belongs to which parameter.

use crate::basics::error::{Error, Result};
use clreplay_format::Param;

/// The value for each parameter, in order. `given` names each by its name or index.
pub(crate) fn values_in_order<'a>(given: &'a [(String, String)], params: &[Param]) -> Result<Vec<&'a str>> {
    let declarations: Vec<_> = params.iter().enumerate().map(|(index, param)| declaration(index, param)).collect();
    let wrong = |cause: String| Error::ArgumentList { cause, signature: declarations.join(", ") };

    let mut values = vec![None; params.len()];
    for (name, value) in given {
        let is_named = |&index: &usize| name.parse() == Ok(index) || params[index].name.as_ref() == Some(name);
        let Some(index) = (0..params.len()).find(is_named) else {
            return Err(wrong(format!("there is no argument `{name}`")));
        };
        if values[index].is_some() {
            return Err(wrong(format!("the argument `{name}` is given twice")));
        }
        values[index] = Some(value.as_str());
    }

    if let Some(lacking) = values.iter().position(Option::is_none) {
        return Err(wrong(format!("no --arg for `{}`", declarations[lacking])));
    }
    Ok(values.into_iter().flatten().collect())
}

fn declaration(index: usize, param: &Param) -> String {
    let name = param.name.clone().unwrap_or(index.to_string());
    format!("{} {name}", param.type_name.as_deref().unwrap_or("?"))
}
