"""`compare`: is A better than B?"""
