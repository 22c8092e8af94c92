"""The summary, the HTML report and the manuscript pack, made from the warehouse alone."""
