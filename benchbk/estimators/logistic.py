from sklearn.linear_model import LogisticRegression

QuantileLogistic = LogisticRegression
