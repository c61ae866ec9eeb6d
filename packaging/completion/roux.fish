function __roux_complete
    set -l partial (commandline --current-token --cut-at-cursor)
    set -l script (status dirname)/../../roux/complete.sh
    $script (commandline --current-process --cut-at-cursor --tokenize) "$partial" | string match '*'
    or __fish_complete_path "$partial"
end
complete --command roux --no-files --arguments '(__roux_complete)'
