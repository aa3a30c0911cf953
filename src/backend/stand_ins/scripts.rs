//! The two startup files that the guard gives to commands, each of which also reads the user's own.
//!
//! A login shell reads its profile and then `BASH_ENV`, where ours puts the stand-ins first on `PATH`
//! again. A `configure` script reads `CONFIG_SITE`, where ours takes them off `PATH`, so that the build
//! records the real programs.

use std::ffi::{OsStr, OsString};
use std::io;

use super::folder::StandInFolder;
use crate::os::quote;
use crate::os::variables::{Variables, non_empty};

const BASH_ENV: &str = ".bash_env";
const CHAINED_BASH_ENV: &str = ".bash_env_chained";
const CONFIG_SITE: &str = ".config.site";

const PUT_FIRST: &str = "[[ ${PATH-} == @FOLDER:* ]] || PATH=@FOLDER${PATH:+:$PATH}";

/// Every bash reads this file, so it is short and leaves no trace under `-x` or in `$_`. Only a
/// login shell goes on to the next file, and bash 3.2, which has no `BASHOPTS`.
const BASH_ENV_CODE: &str = r#"case ${BASHOPTS-login_shell} in *login_shell*)
builtin source "$BASH_SOURCE"_chained "$_"; esac 2>&-
"#;

/// Also the file for a user who has their own `BASH_ENV`. Their value is expanded as bash would expand
/// it. A `PATH` that no startup file has changed is left alone, as a wrapper script may have taken the
/// stand-ins off it.
const CHAINED_BASH_ENV_CODE: &str = r#"__forge_env=${@RC_ENV-@USERS_VALUE} @PATH_BEFORE=${PATH-}
builtin eval "__forge_env=\"${__forge_env//\"/\\\"}\""
[[ $__forge_env != '~/'* ]] || __forge_env=$HOME/${__forge_env#'~/'}
[[ ! -e $__forge_env ]] || builtin source "$__forge_env"
{ [[ ${PATH-} == "${@PATH_BEFORE-}" ]] && ! builtin shopt -q login_shell; } || @PUT_FIRST
builtin unset __forge_env @PATH_BEFORE
"#;

/// With no `CONFIG_SITE` of the user's, autoconf would have read the two files under the prefix.
const CONFIG_SITE_CODE: &str = r#"while :; do
  case :$PATH: in *:@FOLDER:*) ;; *) break ;; esac
  forge_path=:$PATH:
  forge_path=${forge_path%%:@FOLDER:*}:${forge_path#*:@FOLDER:}
  forge_path=${forge_path#:}
  PATH=${forge_path%:}
done
forge_sites=${@RC_SITE-@USERS_VALUE}
if test -z "$forge_sites"; then
  forge_prefix=$prefix
  test "x$prefix" != xNONE || forge_prefix=$ac_default_prefix
  forge_sites="$forge_prefix/share/config.site $forge_prefix/etc/config.site"
fi
for forge_site in $forge_sites; do
  case $forge_site in @FOLDER/*) continue ;; */*) ;; *) forge_site=./$forge_site ;; esac
  if test -f "$forge_site" && test -r "$forge_site"; then . "$forge_site" || return; fi
done
"#;

/// Keeps the values that a terminal's rc file has set, for our files to read, and sets ours again.
const AFTER_RC_CODE: &str = r#"@PUT_FIRST
if [[ ! ${BASH_ENV-} || $BASH_ENV == '@OURS' ]]; then builtin export 'BASH_ENV=@OURS'
else builtin export "@RC_ENV=$BASH_ENV" 'BASH_ENV=@CHAINED'; fi
[[ ${CONFIG_SITE-} == @FOLDER/* ]] || builtin export "@RC_SITE=${CONFIG_SITE-}" CONFIG_SITE=@SITE
"#;

/// The user's own values of the two variables.
#[derive(Hash)]
pub struct StartupFiles {
    bash_env: Option<OsString>,
    config_site: Option<OsString>,
}

impl StartupFiles {
    pub fn of_user(variables: &Variables) -> Self {
        let value = |name| non_empty(variables, name).map(OsStr::to_owned);
        Self { bash_env: value("BASH_ENV"), config_site: value("CONFIG_SITE") }
    }

    pub fn variables(&self, folder: &StandInFolder) -> Variables {
        Variables::from([
            ("BASH_ENV".into(), self.bash_env_value(folder).into()),
            ("CONFIG_SITE".into(), folder.path().join(CONFIG_SITE).into()),
        ])
    }

    pub fn write(&self, folder: &StandInFolder) -> io::Result<()> {
        for (name, code, users_value) in [
            (BASH_ENV, BASH_ENV_CODE, &None),
            (CHAINED_BASH_ENV, CHAINED_BASH_ENV_CODE, &self.bash_env),
            (CONFIG_SITE, CONFIG_SITE_CODE, &self.config_site),
        ] {
            // The user's value goes in last and as bytes, since it may hold anything.
            let value = quote::os_word(users_value.as_deref().unwrap_or_default());
            let code = filled(code, folder);
            let pieces: Vec<_> = code.split("@USERS_VALUE").map(str::as_bytes).collect();
            folder.write(name, &pieces.join(value.as_encoded_bytes()))?;
        }
        Ok(())
    }

    /// Bash code for a terminal to run after the user's rc file.
    pub fn after_rc(&self, folder: &StandInFolder) -> Vec<u8> {
        let code = filled(AFTER_RC_CODE, folder)
            .replace("@OURS", &self.bash_env_value(folder))
            .replace("@CHAINED", &for_this_user(folder, CHAINED_BASH_ENV))
            .replace("@SITE", &folder.path().join(CONFIG_SITE).to_string_lossy());
        code.into_bytes()
    }

    fn bash_env_value(&self, folder: &StandInFolder) -> String {
        for_this_user(folder, if self.bash_env.is_some() { CHAINED_BASH_ENV } else { BASH_ENV })
    }
}

/// A path that bash expands to the file `name` for this user, and to a missing file for any other.
/// With the plain path, each bash after `su` would complain that it may not read the file.
fn for_this_user(folder: &StandInFolder, name: &str) -> String {
    let user = rustix::process::geteuid().as_raw();
    format!("/${{EUID#{user}}}{}", folder.path().join(name).display())
}

/// The path of a runtime folder is UTF-8, and needs no quotes.
fn filled(code: &str, folder: &StandInFolder) -> String {
    code.replace("@PUT_FIRST", PUT_FIRST)
        .replace("@PATH_BEFORE", &folder.variable("PATH_BEFORE"))
        .replace("@RC_ENV", &folder.variable("USERS_ENV"))
        .replace("@RC_SITE", &folder.variable("USERS_SITE"))
        .replace("@FOLDER", &folder.path().to_string_lossy())
}
