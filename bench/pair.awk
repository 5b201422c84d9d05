# The baseline for reading a log: it only pairs frees with allocations.
/ malloc addr=/ { live[$(NF-1)] = $NF; next }
/ free addr=/   { if ($NF in live) { delete live[$NF]; n++ } }
END { print n }
