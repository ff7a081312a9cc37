"""From a selection of methods to stored out-of-fold scores."""
