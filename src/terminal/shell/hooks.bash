# The hooks of the pane's bash. They take commands from the journal, and report each step of the
# shell's life with marks; protocol/ describes both. Sourcing this file again mends them.
#
# A command never passes through the line editor. One key types the alias `@fb`, which claims the
# command in the journal and gives it to `eval`.
#
# Nothing here forks, and all of it must hold whatever a command has set:
# - Every name starts with `__forge`. There are no local variables, as any name may be read-only.
# - Every variable is an array, which `set -a` never exports.
# - An argument with `=` is quoted, or `set -k` would take it for an assignment.
# - A function that calls another lifts FUNCNEST first.
#
# Bash copies a function's whole body at each call. So what is seldom needed has its own function.
#
# Code is kept in single quotes for later, `name=` is meant to be empty, PROMPT_COMMAND is a string or
# an array by bash's version, and the linter doesn't see through `builtin`.
# shellcheck disable=SC2016,SC1007,SC2192,SC2128,SC2178,SC2179,SC2034,SC2154,SC2139,SC2319

if ((${#__forge[@]} < 2)); then
    builtin unset -v __forge
    builtin declare -gA __forge
    __forge=([folder]=${BASH_SOURCE[0]%/*} [status]=0 [argument]= [ended]= [ours]= [text]=)
    IFS= builtin read -r '__forge[serial]' <"${__forge[folder]}/prompt"
    __forge[serial]=${__forge[serial]#prompt;}
    __forge[serial]=$((${__forge[serial]%%;*} + 0))
fi
__forge[nonce]=${__forge[folder]##*/}
__forge[mend]="\\builtin source ${BASH_SOURCE[0]@Q} && __forge[mended]=mended"
__forge+=(
    [mark]=$'\e]7770;'"${__forge[nonce]};"
    [PS0]='\e]7770;'"${__forge[nonce]}"';line\a'
    [hide]='\[\e]7770;'"${__forge[nonce]}"';hide\a\]'
    [PS1]='\[\e]7770;'"${__forge[nonce]}"';ready;\j\a\]'
    [PS2]='\[\e]7770;'"${__forge[nonce]}"';more\a\]'
    [first]='{ __forge_end "$_" && : "$_"; } 2>/dev/null'
    [last]='{ __forge_prompt "$_"; } 2>/dev/null'
    [start-command]='{ __forge_start "${__forge[argument]}" && : "$_"; } 2>/dev/null'
    # These call nothing until the status is safe, as the command may have unset any function.
    [after-command]='{ __forge_result=("$?" "$_" "$-"); [[ $- != *[eux]* ]] || \builtin set +eux; } 2>/dev/null
[[ -t 1 && -t 2 ]] || __forge_result[3]=redirected'
    [finish]="{ __forge_finish || { ${__forge[mend]}; __forge_finish; }; } 2>/dev/null"
    [jobs]='\j' [bound]= [prompts]= [hooks]= [streams]= [mended]=
)
__forge[enter]='{ __forge_result=("$?" "$_"); '"__forge_load || { ${__forge[mend]}; __forge_load; }"
__forge[enter]+='; } >|/dev/tty 2>/dev/null; \builtin eval "${__forge[text]}"'

# Puts in __forge[text] what `eval` is to run. It fails only if the hooks need mending:
# `declare -f +x` prints nothing, and fails for a function that is missing.
__forge_load() {
    builtin local 'FUNCNEST=0'
    ((${#__forge[@]} > 1)) && builtin eval '' &&
        builtin declare -f +x __forge_claim __forge_guard __forge_show __forge_start || return 1
    builtin printf '%shide\a\r\e[A\e[2K' "${__forge[mark]}"
    if ! __forge_claim <"${__forge[folder]}/command"; then
        # If a command is still thought to run, it has lost the prompt hooks that would end it.
        [[ ! ${__forge[ours]} ]] || __forge[mended]=mended
        __forge[text]=${__forge[finish]}
        return 0
    fi
    __forge[ours]=1 __forge[trace]=$-
    [[ $- != *x* ]] || builtin set +x
    if [[ ${__forge[parent]-} ]]; then
        # By this variable the run-time guard ties a step to its command, even in a job that outlasts it.
        builtin export "${__forge[parent]}=${__forge[id]}"
        # A program that the shell has found before may have got a stand-in since.
        builtin hash -r
        [[ ${PATH-} == "${__forge[stand-ins]}":* ]] || __forge_guard
    fi
    __forge_show
    if [[ ${__forge[cd]} ]] && ! builtin cd -- "${__forge[cd]}"; then
        # Once more, in the command's stead, for its message and its status.
        __forge[text]='\builtin cd -- "${__forge[cd]}"'
    fi
    __forge[text]=${__forge[start-command]}$'\n'${__forge[text]}$'\n\n'
    # Ending in `finish` keeps `set -e` from judging `eval` by a status such as `false && true` has.
    __forge[text]+=${__forge[after-command]}$'\n'${__forge[finish]}
}

# Reads the journal, and succeeds if its command is this shell's to run: it is offered to this very
# prompt, and of all claims that are appended to it, ours is the first.
__forge_claim() {
    builtin local 'IFS='
    __forge[cd]=
    builtin read -rd '' '__forge[field]' &&
        [[ ${__forge[field]} == "+${__forge[serial]}" ]] &&
        builtin read -rd '' '__forge[shown]' && builtin read -rd '' '__forge[text]' &&
        builtin read -rd '' '__forge[id]' && builtin read -rd '' '__forge[field]' || return 1
    while builtin read -rd '' '__forge[field]'; do
        [[ ${__forge[field]} == 'cd '* ]] || return 1
        __forge[cd]=${__forge[field]#cd }
    done
    builtin printf 'taken\0%s\0' "${__forge[streams]}" >>"${__forge[folder]}/command" &&
        builtin read -rd '' '__forge[field]' && [[ ${__forge[field]} == taken ]]
}

# Moves the stand-ins to the front of PATH, where an earlier command has put something else.
__forge_guard() {
    [[ ${PATH-} ]] || return 0
    __forge[field]=:$PATH:
    __forge[field]=${__forge[stand-ins]}${__forge[field]//":${__forge[stand-ins]}:"/:}
    builtin printf -v PATH %s "${__forge[field]%:}"
}

# Shows the command to a person as if it had been typed. It is hidden from replies up to the next mark.
__forge_show() {
    builtin printf '%s%s\n' "${__forge[last-row]@P}" "${__forge[shown]}"
    # News of earlier jobs would land in this command's output, unless it is what the command is for.
    if [[ ${__forge[jobs]@P} != 0 && ${__forge[text]} != *jobs* && ${__forge[text]} != *wait* ]]; then
        builtin printf '%sshow\a' "${__forge[mark]}"
        builtin jobs -nr >|/dev/null
        builtin jobs -n
    fi
    ((${#__forge[text]} > 4096)) || builtin history -s -- "${__forge[text]}"
}

# Returns the status of the command before, so that `$?` carries over.
__forge_start() {
    builtin printf '%sstart\a' "${__forge[mark]}" >|/dev/tty
    [[ ${__forge[trace]} != *x* ]] || builtin set -x
    return "${__forge[status]}"
}

# Follows a command that ran to its end. It fails only if the hooks need mending, and looks for
# all those that __forge_load doesn't.
__forge_finish() {
    builtin local 'FUNCNEST=0'
    ((${#__forge[@]} > 1)) && builtin declare -f +x __forge_end __forge_report __forge_drain \
        __forge_arm __forge_wrap_hooks __forge_prompt __forge_wrap_prompts __forge_bind || return 1
    __forge[streams]=${__forge_result[3]-}
    __forge_report "${__forge_result[1]}" "${__forge_result[0]}"
    [[ ${__forge_result[2]-} != *x* ]] || builtin set -x
}

# Takes `$_`, and a status if that is not `$?`. Called after a command, and again before and after
# the user's prompt hooks; the first call counts.
__forge_end() {
    builtin set +eu -- "$1" "${2-$?}"
    ((${#__forge[@]} > 1)) || return "$2"
    [[ ! ${__forge[ended]} ]] || return "${__forge[status]}"
    builtin local 'FUNCNEST=0'
    __forge_report "$1" "$2"
    return "$2"
}

__forge_report() {
    __forge[ended]=1 __forge[argument]=$1 __forge[status]=$2
    # All this is skipped if the terminal is gone, as the status is then that of the hang-up.
    {
        if [[ ${__forge[ours]} ]]; then
            builtin printf 'exit %s\0%s\0%s\0' "$2" "${__forge[streams]}" "${__forge[mended]}" \
                >>"${__forge[folder]}/command"
            __forge[mended]=
        else
            __forge[bound]=
        fi
        builtin printf '%send;%s\a' "${__forge[mark]}" "$2"
    } >|/dev/tty
    __forge[ours]=
    [[ ! ${__forge[parent]-} ]] || builtin export "${__forge[parent]}="
    [[ ! -s ${__forge[folder]}/unread ]] || __forge_drain
    __forge_arm
}

# Discards input that the program left unread. The relay answers the mark with a byte that no text
# holds, behind all that it sent before.
__forge_drain() {
    builtin local 'LC_ALL=C'
    __forge[ask]=${__forge[mark]}drain$'\a' __forge[field]=
    # Only silence ends it early, which means that the relay is gone.
    until IFS= builtin read -rs -t 5 -d $'\xff' -p "${__forge[ask]}" '__forge[field]' \
        </dev/tty 2>|/dev/tty; do
        [[ ${__forge[field]} ]] || break
        __forge[ask]= __forge[field]=
    done
    : >|"${__forge[folder]}/unread"
}

# Mends what a command may have changed: the options that `@fb` needs (which a prompt hook is too late
# to set), and our hooks around the user's in PROMPT_COMMAND.
__forge_arm() {
    [[ -o emacs || -o vi ]] || { builtin set -o emacs && __forge[bound]=; }
    builtin shopt -q expand_aliases interactive_comments ||
        builtin shopt -s expand_aliases interactive_comments
    # A hook that moves itself to the outside at every prompt, as bash-preexec does, may stay there.
    [[ ${__forge[hooks]} && ${PROMPT_COMMAND[*]} == "${__forge[hooks]}" ]] || __forge_wrap_hooks
}

__forge_wrap_hooks() {
    [[ ${PROMPT_COMMAND@a} != *r* ]] || return 0
    if [[ $PROMPT_COMMAND != "${__forge[first]}"* ]]; then
        PROMPT_COMMAND=${__forge[first]}${PROMPT_COMMAND:+$'\n'}${PROMPT_COMMAND//"${__forge[first]}"/:}
    fi
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        [[ ${PROMPT_COMMAND[*]: -1} == "${__forge[last]}" ]] ||
            PROMPT_COMMAND=("${PROMPT_COMMAND[@]//"${__forge[last]}"/:}" "${__forge[last]}")
    else
        [[ $PROMPT_COMMAND == *"${__forge[last]}" ]] ||
            PROMPT_COMMAND=${PROMPT_COMMAND//"${__forge[last]}"/:}$'\n'${__forge[last]}
        builtin export -n PROMPT_COMMAND
    fi
}

__forge_prompt() {
    builtin set -- "$1" "$?"
    ((${#__forge[@]} > 1)) || return 0
    builtin local 'FUNCNEST=0'
    [[ ${__forge[ended]} ]] || __forge_end "$1" "$2" || :
    ((__forge[serial] > 0)) || __forge_settle
    [[ ${__forge[bound]} ]] || __forge_bind
    [[ $- != *H* ]] || builtin set +H
    builtin alias "@fb=${__forge[enter]}"
    if [[ ${PROMPT_COMMAND[*]} != "${__forge[hooks]}" ]]; then
        __forge[hooks]=${PROMPT_COMMAND[*]}
        [[ ${__forge[hooks]} == *"${__forge[first]}"*"${__forge[last]}"* ]] || __forge[hooks]=
    fi
    [[ "$PS0 $PS1 $PS2" == "${__forge[prompts]}" ]] || __forge_wrap_prompts
    builtin export -n PS0 PS1 PS2

    __forge[serial]=$((__forge[serial] + 1)) __forge[ended]= __forge[text]= __forge[shown]=
    __forge[field]="prompt;${__forge[serial]};${__forge[status]};$PWD"
    [[ $PWD != *[[:cntrl:]]* ]] || __forge[field]=${__forge[field]//[[:cntrl:]]/?}
    # Written over the last one, since emptying a file makes ext4 flush it to disk.
    builtin printf '%s\n' "${__forge[field]}" 1<>"${__forge[folder]}/prompt"
    # Leaves a screen that a killed program left behind, and moves to a fresh row if the output
    # didn't end with a newline: a row of blanks wraps only then.
    builtin printf '%s\a%shide\a\e[?1047l\e[m\17%*s\r\e[K%sshow\a' "${__forge[mark]}${__forge[field]}" \
        "${__forge[mark]}" "${COLUMNS:-80}" '' "${__forge[mark]}" >|/dev/tty
}

# Puts our marks in the prompts. Unlike an assignment, printf survives a read-only variable.
__forge_wrap_prompts() {
    __forge[field]=${PS1//"${__forge[hide]}"}
    __forge[field]=${__forge[field]//"${__forge[PS1]}"}
    # A PS0 of the user's would come between `@fb` and its erasing.
    builtin printf -v PS0 %s "${__forge[PS0]}"
    builtin printf -v PS1 %s "${__forge[hide]}${__forge[field]}${__forge[PS1]}"
    [[ $PS2 == *"${__forge[PS2]}"* ]] || builtin printf -v PS2 %s "$PS2${__forge[PS2]}"
    __forge[prompts]="$PS0 $PS1 $PS2"

    # A command is shown behind the prompt's last row, unless drawing that again would run something.
    __forge[field]=${__forge[field]##*\\n}
    __forge[last-row]=${__forge[field]##*$'\n'}
    [[ ${__forge[last-row]} != *'$('* && ${__forge[last-row]} != *'`'* ]] || __forge[last-row]='\w\$ '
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
    __forge[bound]=1
}

# Overrides what the user's rc file set. It runs at the first prompt, so also if Ctrl-C cut that short.
__forge_settle() {
    builtin unset -f exec
    builtin unset TMOUT
    builtin cd -- "${__forge[start]}" >|/dev/null || :
    # shellcheck source=/dev/null
    builtin source "${__forge[folder]}/settings"
    # An empty histchars turns history expansion off in nested shells too.
    builtin export 'histchars='
    builtin declare -g "HISTFILE=${__forge[folder]}/history" 'HISTSIZE=1000' 'HISTFILESIZE=1000'
    builtin trap '{ builtin printf %s "$PWD" >|"${__forge[folder]}/directory"; } 2>/dev/null' EXIT
    # Under `ulimit -f`, a write of ours must fail rather than end the shell.
    builtin trap : XFSZ
}
