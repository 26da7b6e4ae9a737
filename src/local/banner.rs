//! What `timemachine local` prints once it is ready.

use std::path::Path;

pub fn text(url: &str, console: &str, data_dir: &Path) -> String {
    format!(
        "\nTimeMachine is running. Ctrl-C stops it.\n\n  \
         Console   {console}\n  \
         API docs  {url}/docs\n  \
         Try       curl {url}/v1/users/demo/now\n  \
         Data      {}\n\n",
        data_dir.display()
    )
}

/// The service's URL, if `output` has the banner.
pub fn url_in(output: &str) -> Option<&str> {
    Some(output.split_once("API docs  ")?.1.split_once("/docs\n")?.0)
}
