# The rc file of the pane's bash: runs the user's own, and reports each step of the shell's life
# with the marks that marks.rs reads.
#
# A command never passes through the line editor. One key types the alias `_fb`, which reads the
# command from a file and gives it to `eval`.
#
# Nothing here forks, and all of it must hold under any option, alias or IFS that a command sets.
#
# Code is kept in single quotes for later, `name=` is meant to be empty, PROMPT_COMMAND is a string or
# an array by bash's version, and the linter doesn't see through `builtin export`.
# shellcheck disable=SC2016,SC1007,SC2192,SC2128,SC2179,SC2034

printf '\e]7770;%s;hello;%s;%s\a' "$FORGE_BASH_NONCE" "$$" "$BASH_VERSION"
case $BASH_VERSION in [0-3].* | 4.[0-3].*) exit 1 ;; esac

# One array holds all state, because `set -a` never exports an array.
declare -A __forge=(
    [folder]=$FORGE_BASH_FOLDER [start]=$FORGE_BASH_START [rc]=$FORGE_BASH_RC
    [mark]=$'\e]7770;'"$FORGE_BASH_NONCE;"
    [PS0]='\e]7770;'"$FORGE_BASH_NONCE"';line\a'
    [PS1]='\[\e]7770;'"$FORGE_BASH_NONCE"';ready;\j\a\]'
    [PS2]='\[\e]7770;'"$FORGE_BASH_NONCE"';more\a\]'
    [first]='{ __forge_end "$_" && : "$_"; } 2>/dev/null'
    [last]='{ __forge_prompt "$_"; } 2>/dev/null'
    [serial]=0 [status]=0 [argument]= [ended]= [ours]= [trace]= [text]=
)
unset FORGE_BASH_FOLDER FORGE_BASH_NONCE FORGE_BASH_START FORGE_BASH_RC

# Shows the waiting command in place of `_fb`, and prepares it for `eval`. A command is addressed to
# one prompt, so it can't run twice, or after something else has changed the directory.
__forge_load() {
    builtin local serial= shown= text= prompt="${PS1-}"
    __forge[text]=
    { IFS= builtin read -rd '' serial && IFS= builtin read -rd '' shown &&
        IFS= builtin read -rd '' text; } <"${__forge[folder]}/command" || serial=
    if [[ $serial != "+${__forge[serial]}" ]]; then
        builtin printf '\r\e[A\e[2K'
        return 0
    fi
    prompt=${prompt//"${__forge[PS1]}"}
    prompt=${prompt##*\\n}
    prompt=${prompt##*$'\n'}
    [[ $prompt != *'$('* && $prompt != *'`'* ]] || prompt='\w\$ '
    builtin printf '\r\e[A\e[2K%s%s\n' "${prompt@P}" "$shown"
    # News of earlier jobs would land in this command's output, unless it is what the command is for.
    [[ $text == *jobs* || $text == *wait* ]] || builtin jobs -n
    ((${#text} > 4096)) || builtin history -s -- "$text"
    __forge[trace]=$-
    builtin set +x
    # The last line keeps `set -e` from judging `eval` by a harmless status, as of `false && true`.
    __forge[text]='{ __forge_start "${__forge[argument]}" && : "$_"; } 2>/dev/null'
    __forge[text]+=$'\n'$text$'\n\n{ __forge_end "$_" || :; } 2>/dev/null'
}

# Returns the status of the command before, so that `$?` carries over.
__forge_start() {
    __forge[ours]=1
    builtin printf '%sstart\a' "${__forge[mark]}" >|/dev/tty
    [[ ${__forge[trace]} != *x* ]] || builtin set -x
    return "${__forge[status]}"
}

# Called after a command, and again before and after the user's prompt hooks; the first call counts.
__forge_end() {
    builtin local status="$?"
    if [[ ! ${__forge[ended]} ]]; then
        __forge[ended]=1 __forge[status]=$status __forge[argument]=$1
        builtin printf '%send;%s\a' "${__forge[mark]}" "$status" >|/dev/tty
        [[ ! -s ${__forge[folder]}/unread ]] || __forge_drain
        __forge_arm
    fi
    return "${__forge[status]}"
}

# Discards input that the program left unread. The relay answers the mark with a byte that no text
# holds, behind all that it sent before.
__forge_drain() {
    builtin local LC_ALL=C unread= mark="${__forge[mark]}drain"$'\a'
    # Only silence ends it early, which means that the relay is gone.
    until IFS= builtin read -rs -t 5 -d $'\xff' -p "$mark" unread </dev/tty 2>|/dev/tty; do
        [[ $unread ]] || break
        unread= mark=
    done
    : >|"${__forge[folder]}/unread"
}

# Mends what a command may have changed: the options that `_fb` needs (which a prompt hook is too late
# to set), and our hooks around the user's in PROMPT_COMMAND.
__forge_arm() {
    [[ -o emacs || -o vi ]] || { builtin set -o emacs && __forge_bind; }
    builtin shopt -s expand_aliases interactive_comments
    builtin local -
    builtin set +u
    [[ ${PROMPT_COMMAND@a} != *r* ]] || return 0
    [[ $PROMPT_COMMAND == "${__forge[first]}"* ]] ||
        PROMPT_COMMAND=${__forge[first]}${PROMPT_COMMAND:+$'\n'}$PROMPT_COMMAND
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        [[ ${PROMPT_COMMAND[*]: -1} == "${__forge[last]}" ]] || PROMPT_COMMAND+=("${__forge[last]}")
    else
        [[ $PROMPT_COMMAND == *"${__forge[last]}" ]] || PROMPT_COMMAND+=$'\n'${__forge[last]}
        builtin export -n PROMPT_COMMAND
    fi
}

__forge_prompt() {
    __forge_end "$1" || :
    ((__forge[serial] > 0)) || __forge_settle
    [[ ${__forge[ours]} ]] || __forge_bind
    builtin set +H
    builtin alias _fb='{ __forge_load; } >|/dev/tty 2>/dev/null; \builtin eval "${__forge[text]}"'
    # Unlike an assignment, printf survives a read-only variable. A PS0 of the user's would come
    # between `_fb` and its erasing.
    builtin printf -v PS0 %s "${__forge[PS0]}" || :
    builtin local name
    for name in PS1 PS2; do
        [[ ${!name-} == *"${__forge[$name]}"* ]] ||
            builtin printf -v "$name" %s "${!name-}${__forge[$name]}" || :
    done
    builtin export -n PS0 PS1 PS2
    __forge[serial]=$((__forge[serial] + 1)) __forge[ended]= __forge[ours]= __forge[text]=
    # Leaves a screen that a killed program left behind, and moves to a fresh row if the output
    # didn't end with a newline: a row of blanks wraps only then.
    builtin printf '%sprompt;%s;%s;%s\a\e[?1047l\e[m\17%*s\r\e[K' "${__forge[mark]}" \
        "${__forge[serial]}" "${__forge[status]}" "${PWD//[[:cntrl:]]/?}" "${COLUMNS:-80}" '' >|/dev/tty
}

# Control-^ Control-_ clears the line and enters `_fb`, in either editing mode.
__forge_bind() {
    builtin local keymap
    for keymap in emacs vi-insert vi-command; do
        builtin bind -m "$keymap" '"\C-^k": kill-whole-line' '"\C-^a": accept-line' \
            '"\C-^\C-_": "\C-^k_fb\C-^a"' || :
    done
    builtin bind -m vi-command '"\C-^i": vi-insertion-mode' '"\C-^\C-_": "\C-^i\C-^k_fb\C-^a"' || :
}

# Overrides what the user's rc file set. It runs at the first prompt, so also if Ctrl-C cut that short.
__forge_settle() {
    builtin unset -f exec
    builtin set +e
    builtin unset TMOUT || :
    builtin cd -- "${__forge[start]}" >|/dev/null || :
    builtin export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat GH_PAGER=cat AWS_PAGER= \
        PSQL_PAGER=cat BAT_PAGER=cat || :
    # An empty histchars turns history expansion off in nested shells too.
    builtin export histchars= || :
    builtin declare -g HISTFILE="${__forge[folder]}/history" HISTSIZE=1000 HISTFILESIZE=1000 || :
    builtin trap '{ builtin printf %s "$PWD" >|"${__forge[folder]}/directory"; } 2>/dev/null' EXIT
}

__forge_arm
if [[ -r ${__forge[rc]} ]]; then
    # Many an rc file hands over to another shell with `exec zsh`.
    exec() { :; }
    builtin source "${__forge[rc]}"
fi
{ __forge_arm; } 2>/dev/null
