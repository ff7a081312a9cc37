from sklearn.svm import LinearSVC

NystroemSVM = LinearSVC
