#compdef roux
local -a candidates
candidates=(${(f)"$(${functions_source[_roux]:h}/../../roux/complete.sh ${(Q)words[1,CURRENT-1]} "$PREFIX")"})
compadd -a candidates || _files
