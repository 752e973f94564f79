class Double:
    @staticmethod
    def of(value):
        return value * 2
