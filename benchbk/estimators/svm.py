from sklearn.svm import SVC

SVM = SVC
