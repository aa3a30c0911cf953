# The hooks of the pane's bash. They take commands from the journal, and print a mark at each start,
# end and prompt; protocol/ describes both. Sourcing this file again restores them.
#
# A command never passes through the line editor. One key types the alias `@fb`, which claims the
# command in the journal and gives it to `eval`.
#
# Nothing here forks, and all of it must hold whatever a command has set:
# - Every name starts with `__forge`. There are no local variables, as any name may be read-only.
# - Every variable is an array, which `set -a` never exports, though most have one element.
# - An argument with `=` is quoted, or `set -k` would take it for an assignment.
# - A function that calls another lifts FUNCNEST first.
#
# Half of a call's time is spent here. Bash copies a function's whole body at each call, so what is
# seldom needed has its own function. And `${a[key]}` takes twice as long as `$a`.
#
# Code is kept in single quotes for later, `name=` is meant to be empty, PROMPT_COMMAND is a string or
# an array by bash's version, and the linter doesn't see through `builtin`.
# shellcheck disable=SC2016,SC1007,SC2192,SC2128,SC2178,SC2179,SC2034,SC2154,SC2139,SC2319

# The state. If it is there already, it is kept.
if [[ ! ${__forge_folder-} ]]; then
    __forge_folder=("${BASH_SOURCE[0]%/*}") __forge_history=("${BASH_SOURCE[0]%/*}/history")
    # `$?` and `$_` as they were last reported.
    __forge_status=(0) __forge_argument=('')
    # Whether the command came from the journal, and whether its end is reported.
    __forge_ours=('') __forge_ended=('')
    # The journal's fields: 0 stage and serial, 1 text to show, 2 command, 3 id, 4 tool, 5 directory.
    __forge_entry=('') __forge_claims=('')
    # What `eval` is to run.
    __forge_text=('')
    # The run-time guard's variable and folder, if that is on.
    __forge_parent=('') __forge_stand_ins=('')
    # Scratch values.
    __forge_field=('') __forge_ask=('') __forge_watched=('')

    IFS= builtin read -r __forge_field <"$__forge_folder/prompt" || :
    __forge_field=${__forge_field#prompt;}
    __forge_serial=("$((${__forge_field%%;*} + 0))")
fi
# `$?`, `$_` and `$-`, saved just before a hook is called.
__forge_new_status=("${__forge_new_status-}") __forge_new_argument=("${__forge_new_argument-}")
__forge_options=("${__forge_options-}")
# Empty, or the words `redirected` and `restored` for the journal.
__forge_streams=("${__forge_streams-}") __forge_restored=('')
# PIPESTATUS after our command.
__forge_stages=("${__forge_stages-}")
# Caches: whether our key is bound, and the prompts and PROMPT_COMMAND as these hooks last left
# them.
__forge_bound=('') __forge_known_prompts=('') __forge_last_row=('') __forge_known_hooks=('')

# The start of each mark, and the marks that stand in prompts.
__forge_field='\e]7770;'"${__forge_folder##*/};"
__forge_mark=("${__forge_field@E}")
__forge_ps0=("$__forge_field"'line;${__forge_serial-}\a')
__forge_ps1=('\['"$__forge_field"'ready;\j\a\]')
__forge_ps2=('\['"$__forge_field"'more\a\]')
__forge_hide=('\['"$__forge_field"'hide\a\]')
__forge_jobs=('\j')

# For PROMPT_COMMAND.
__forge_first_hook=('{ __forge_end "$_" && : "$_"; } 2>/dev/null')
__forge_last_hook=('{ __forge_prompt "$_"; } 2>/dev/null')

# For the alias, and for before and after a command. Nothing is called until the status is saved, as
# a command may have unset any function.
__forge_save_code=('__forge_new_status=$? __forge_new_argument=$_ __forge_options=$-')
__forge_restore_code=("\\builtin source ${BASH_SOURCE[0]@Q} && __forge_restored=restored")
__forge_field='__forge_load "${__forge_argument-}"'
__forge_alias_code=("{ $__forge_save_code; $__forge_field || { $__forge_restore_code; $__forge_field; }; }")
__forge_alias_code+=' >|/dev/tty 2>/dev/null; \builtin eval -- "$__forge_text"'
__forge_before_code=('{ __forge_resume "$__forge_argument" && : "$_"; } 2>/dev/null'$'\n')
__forge_finish_code=("{ __forge_finish || { $__forge_restore_code; __forge_finish; }; } 2>/dev/null")
__forge_after_code=($'\n\n'"{ $__forge_save_code"' __forge_streams= __forge_stages=${PIPESTATUS[@]}; ')
__forge_after_code+='[[ $- != *[eux]* ]] || \builtin set +eux; } 2>/dev/null'$'\n'
__forge_after_code+='[[ -t 1 && -t 2 ]] || __forge_streams=redirected'$'\n'
# Ending in this keeps `set -e` from judging `eval` by a status such as `false && true` has.
__forge_after_code+=$__forge_finish_code

# Puts in __forge_text what `eval` is to run. Its argument only sets `$_` for that. Fails only if the
# hooks need restoring: `declare -f +x` prints nothing, and fails for a function that is missing.
__forge_load() {
    builtin local 'FUNCNEST=0'
    [[ ${__forge_folder-} ]] && builtin eval '' &&
        builtin declare -f +x __forge_claim __forge_enter __forge_move __forge_stand_ins_first __forge_start \
            __forge_resume || return 1
    if ! __forge_claim <"$__forge_folder/command"; then
        builtin printf '%shide\a\r\e[A\e[2K' "$__forge_mark"
        [[ ! -s $__forge_folder/next-directory ]] || __forge_move
        # If a command is still thought to run, it has lost the prompt hooks that would end it.
        if [[ $__forge_ours ]]; then __forge_restored=restored; else __forge_new_status=$__forge_status; fi
        __forge_text=$__forge_finish_code
        return 0
    fi
    __forge_ours=1 __forge_text=${__forge_entry[2]}
    [[ $- != *x* ]] || builtin set +x
    [[ ${#__forge_text} -gt 4096 || ! -o history ]] || builtin history -s -- "$__forge_text"
    # Shows the command to a person as if it had been typed, and hides that from replies. Each write
    # wakes tmux and the relay, so the start mark goes in the same one unless something comes between.
    __forge_field=start
    [[ ${__forge_jobs@P} == 0 && ! ${__forge_entry[5]-} ]] || __forge_field=hide
    builtin printf '%shide\a\r\e[A\e[2K%s\n%s\a' "$__forge_mark" "${__forge_last_row@P}${__forge_entry[1]}" \
        "$__forge_mark$__forge_field"
    [[ $__forge_field == start ]] || __forge_start
    if [[ $__forge_parent ]]; then
        # By this variable the run-time guard ties a step to its command, even in a job that outlasts it.
        builtin export "$__forge_parent=${__forge_entry[3]}"
        # A program that the shell has found before may have got a stand-in since.
        builtin hash -r
        [[ ${PATH-} == "$__forge_stand_ins":* ]] || __forge_stand_ins_first
    fi
    [[ $__forge_status == 0 && $__forge_options != *x* ]] || __forge_text=$__forge_before_code$__forge_text
    __forge_text+=$__forge_after_code
}

# Goes to the command's directory. The user's prompt hooks then run, as they would after a typed `cd`:
# that is how direnv and its kind set a folder's variables.
__forge_enter() {
    __forge_field=$PWD
    if ! builtin cd -- "${__forge_entry[5]#cd }"; then
        # Runs the `cd` again in place of the command, so that the reply has its message and its
        # status.
        __forge_text='\builtin cd -- "${__forge_entry[5]#cd }"'
    elif [[ $PWD != "$__forge_field" ]]; then
        for __forge_field in "${PROMPT_COMMAND[@]//"$__forge_first_hook"/:}"; do
            builtin eval "${__forge_field//"$__forge_last_hook"/:}" >|/dev/null
        done
    fi
}

# Goes to a command's directory ahead of it, so that the next prompt reports that folder's variables.
__forge_move() {
    IFS= builtin read -rd '' __forge_field <"$__forge_folder/next-directory" || :
    : >|"$__forge_folder/next-directory"
    builtin cd -- "$__forge_field" || :
}

# Keeps this shell out of the user's history file. Bash cuts the file whenever HISTFILESIZE is set, so
# that becomes a reference to a variable which ignores assignments and holds no number.
__forge_own_history() {
    # If HISTFILE is read-only, only a shell with no history leaves that file alone.
    builtin declare -gx "HISTFILE=$__forge_history" || builtin set +o history
    [[ -R HISTFILESIZE ]] || { builtin unset HISTFILESIZE && builtin declare -gn 'HISTFILESIZE=BASH_SOURCE'; }
}

# Reads the journal, and succeeds if its command is this shell's to run: it is offered to this very
# prompt, and of all claims that are appended to it, ours is the first.
__forge_claim() {
    builtin mapfile -td '' __forge_entry && [[ ${__forge_entry-} == "+$__forge_serial" ]] || return 1
    # Anything but a directory after the first five fields is an earlier claim.
    [[ ${__forge_entry[5]-cd } == 'cd '* && ! ${__forge_entry[6]-} ]] || return 1
    # The second read goes on where the first met the end of the file.
    builtin printf 'taken\0%s\0' "$__forge_streams" >>"$__forge_folder/command" &&
        builtin mapfile -td '' __forge_claims && [[ ${__forge_claims-} == taken ]]
}

# Moves the stand-ins to the front of PATH, where an earlier command has put something else.
__forge_stand_ins_first() {
    [[ ${PATH-} ]] || return 0
    __forge_field=:$PATH:
    __forge_field=$__forge_stand_ins${__forge_field//":$__forge_stand_ins:"/:}
    builtin printf -v PATH %s "${__forge_field%:}"
}

# Prints the start mark, after what must stay out of the command's output: bash's notices on earlier
# jobs, unless the command asks about jobs, and the move to its directory.
__forge_start() {
    if [[ ${__forge_jobs@P} != 0 && $__forge_text != *jobs* && $__forge_text != *wait* ]]; then
        builtin printf '%sshow\a' "$__forge_mark"
        builtin jobs -nr >|/dev/null
        builtin jobs -n
    fi
    [[ ! ${__forge_entry[5]-} ]] || __forge_enter
    builtin printf '%sstart\a' "$__forge_mark"
}

# Carries `set -x` and `$?` over from the command before.
__forge_resume() {
    [[ $__forge_options != *x* ]] || builtin set -x
    return "$__forge_status"
}

# Runs after a command that wasn't interrupted. Fails only if the hooks need restoring, and checks
# the functions that __forge_load doesn't.
__forge_finish() {
    builtin local 'FUNCNEST=0'
    [[ ${__forge_folder-} ]] && builtin declare -f +x __forge_end __forge_report __forge_drain __forge_reinstall \
        __forge_own_history __forge_wrap_hooks __forge_prompt __forge_wrap_prompts __forge_bind \
        __forge_list_variables || return 1
    __forge_report "$__forge_new_argument" "$__forge_new_status"
    [[ $__forge_options != *x* ]] || builtin set -x
}

# Takes `$_`, and a status if that is not `$?`. Called after a command, and again before and after
# the user's prompt hooks; the first call counts.
__forge_end() {
    builtin set +eu -- "$1" "${2-$?}"
    [[ ${__forge_folder-} ]] || return "$2"
    [[ ! $__forge_ended ]] || return "$__forge_status"
    builtin local 'FUNCNEST=0'
    __forge_report "$1" "$2"
    return "$2"
}

__forge_report() {
    __forge_ended=1 __forge_argument=$1 __forge_status=$2
    # All this is skipped if the terminal is gone, as the status is then that of the hang-up.
    {
        if [[ $__forge_ours ]]; then
            builtin printf 'exit %s\0%s\0%s\0' "$2 $__forge_stages" "$__forge_streams" "$__forge_restored" \
                >>"$__forge_folder/command"
            __forge_restored=
        else
            __forge_bound=
        fi
        builtin printf '%send;%s\a' "$__forge_mark" "$2"
    } >|/dev/tty
    __forge_ours= __forge_stages=
    # `source ~/.bashrc` may have named the user's history file, which a prompt hook would then write.
    [[ ${HISTFILE-} == "$__forge_history" ]] || __forge_own_history
    [[ ! $__forge_parent ]] || builtin export "$__forge_parent="
    [[ ! -s $__forge_folder/unread ]] || __forge_drain
    __forge_reinstall
}

# Discards input that the program left unread. The relay answers the mark with a byte that no text
# holds, behind all that it sent before.
__forge_drain() {
    builtin local 'LC_ALL=C'
    __forge_ask=${__forge_mark}drain$'\a' __forge_field=
    # Only silence ends it early, which means that the relay is gone.
    until IFS= builtin read -rs -t 5 -d $'\xff' -p "$__forge_ask" __forge_field \
        </dev/tty 2>|/dev/tty; do
        [[ $__forge_field ]] || break
        __forge_ask= __forge_field=
    done
    : >|"$__forge_folder/unread"
}

# Restores what a command may have changed: the options that `@fb` needs (which a prompt hook is too
# late to set), and our hooks around the user's in PROMPT_COMMAND.
__forge_reinstall() {
    [[ -o emacs || -o vi ]] || { builtin set -o emacs && __forge_bound=; }
    builtin shopt -q expand_aliases interactive_comments ||
        builtin shopt -s expand_aliases interactive_comments
    # A hook that moves itself to the outside at every prompt, as bash-preexec does, may stay there.
    [[ $__forge_known_hooks && ${PROMPT_COMMAND[*]} == "$__forge_known_hooks" ]] || __forge_wrap_hooks
}

__forge_wrap_hooks() {
    [[ ${PROMPT_COMMAND@a} != *r* ]] || return 0
    # The first hook is needed only to come before the user's.
    if [[ ${PROMPT_COMMAND[*]//"$__forge_last_hook"} == *[![:space:]]* &&
        $PROMPT_COMMAND != "$__forge_first_hook"* ]]; then
        __forge_field=${PROMPT_COMMAND//"$__forge_first_hook"/:}
        # What was appended to an empty value may bring its own `;`.
        [[ ${__forge_field//[[:blank:]]} != [^\;]* ]] || __forge_field=$'\n'$__forge_field
        PROMPT_COMMAND=$__forge_first_hook$__forge_field
    fi
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # Makes an empty element 0 if there is none. Ours can't be there: a plain assignment replaces it.
        PROMPT_COMMAND+=
        [[ ${PROMPT_COMMAND[*]: -1} == "$__forge_last_hook" ]] ||
            PROMPT_COMMAND=("${PROMPT_COMMAND[@]//"$__forge_last_hook"/:}" "$__forge_last_hook")
    else
        # Unlike `:`, the first hook passes `$?` on to a hook of the user's that follows it.
        [[ $PROMPT_COMMAND == *"$__forge_last_hook" ]] ||
            PROMPT_COMMAND=${PROMPT_COMMAND//"$__forge_last_hook"/$__forge_first_hook}$'\n'$__forge_last_hook
        builtin export -n PROMPT_COMMAND
    fi
    __forge_known_hooks=${PROMPT_COMMAND[*]}
}

__forge_prompt() {
    builtin set -- "$1" "$?"
    [[ ${__forge_folder-} ]] || return 0
    builtin local 'FUNCNEST=0'
    [[ $__forge_ended ]] || __forge_end "$1" "$2" || :
    ((__forge_serial > 0)) || __forge_settle
    [[ $__forge_bound ]] || __forge_bind
    # A prompt hook may have named another history file, which bash would write when it is hung up on.
    [[ ${HISTFILE-} == "$__forge_history" ]] || __forge_own_history
    [[ ! -s $__forge_folder/watched ]] || __forge_list_variables 1<>"$__forge_folder/variables"

    __forge_ended= __forge_text=
    __forge_field="prompt;$((++__forge_serial));$__forge_status;$PWD"
    [[ $PWD != *[[:cntrl:]]* ]] || __forge_field=${__forge_field//[[:cntrl:]]/?}
    # Written over the last one, since emptying a file makes ext4 flush it to disk.
    builtin printf '%s\n' "$__forge_field" 1<>"$__forge_folder/prompt"
    # Leaves a screen that a killed program left behind, and moves to a fresh row if the output
    # didn't end with a newline: a row of blanks wraps only then.
    builtin printf '%s\a%shide\a\e[?1047l\e[m\17%*s\r\e[K%sshow\a' "$__forge_mark$__forge_field" \
        "$__forge_mark" "${COLUMNS:-80}" '' "$__forge_mark" >|/dev/tty

    # A server can check its next command meanwhile.
    [[ $- != *H* ]] || builtin set +H
    builtin alias "@fb=$__forge_alias_code"
    if [[ ${PROMPT_COMMAND[*]} != "$__forge_known_hooks" ]]; then
        __forge_known_hooks=${PROMPT_COMMAND[*]}
        [[ $__forge_known_hooks == *"$__forge_first_hook"*"$__forge_last_hook"* ]] || __forge_known_hooks=
    fi
    [[ "$PS0 $PS1 $PS2" == "$__forge_known_prompts" ]] || __forge_wrap_prompts
    builtin export -n PS0 PS1 PS2
}

# Reports the variables that the policy has rules on.
__forge_list_variables() {
    builtin mapfile -t __forge_watched <"$__forge_folder/watched"
    for __forge_field in "${__forge_watched[@]}"; do
        if [[ ${!__forge_field+set} && ${!__forge_field@a} == *x* ]]; then
            builtin printf '%s=%s\0' "$__forge_field" "${!__forge_field}"
        else
            builtin printf '%s\0' "$__forge_field"
        fi
    done
    builtin printf '\0'
}

# Puts our marks in the prompts. Unlike an assignment, printf survives a read-only variable.
__forge_wrap_prompts() {
    __forge_field=${PS1//"$__forge_hide"}
    __forge_field=${__forge_field//"$__forge_ps1"}
    # A PS0 of the user's would come between `@fb` and its erasing.
    builtin printf -v PS0 %s "$__forge_ps0"
    builtin printf -v PS1 %s "$__forge_hide$__forge_field$__forge_ps1"
    [[ $PS2 == *"$__forge_ps2"* ]] || builtin printf -v PS2 %s "$PS2$__forge_ps2"
    __forge_known_prompts="$PS0 $PS1 $PS2"

    # A command is shown behind the prompt's last row, unless drawing that again would run something.
    __forge_field=${__forge_field##*\\n}
    __forge_last_row=${__forge_field##*$'\n'}
    [[ $__forge_last_row != *'$('* && $__forge_last_row != *'`'* ]] || __forge_last_row='\w\$ '
}

# Control-^ Control-_ clears the line and enters `@fb`, in either editing mode.
__forge_bind() {
    builtin set -- emacs vi-insert vi-command
    while (($#)); do
        builtin bind -m "$1" '"\C-^k": kill-whole-line' '"\C-^a": accept-line' \
            '"\C-^i": vi-insertion-mode' '"\C-^\C-_": "\C-^k@fb\C-^a"'
        builtin shift
    done
    builtin bind -m vi-command '"\C-^\C-_": "\C-^i\C-^k@fb\C-^a"'
    __forge_bound=1
}

# Overrides what the user's rc file set. It runs at the first prompt, so also if Ctrl-C cut that short.
__forge_settle() {
    builtin unset -f exec
    builtin unset TMOUT
    builtin cd -- "$__forge_directory" >|/dev/null || :
    # shellcheck source=/dev/null
    builtin source "$__forge_folder/settings"
    # An empty histchars turns history expansion off in nested shells too.
    builtin export 'histchars='
    builtin declare -g 'HISTSIZE=1000'
    builtin trap '{ __forge_own_history; builtin printf %s "$PWD" >|'"${__forge_folder@Q}"'/directory; } 2>/dev/null' EXIT
    # Under `ulimit -f`, a write of ours must fail rather than end the shell.
    builtin trap : XFSZ
}
